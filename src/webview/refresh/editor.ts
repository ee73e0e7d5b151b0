import type { FromRefreshPage, ToRefreshPage } from "../../protocol/refresh-page";
import { connectEditor } from "../shared/editor";

export const { post, listen } = connectEditor<ToRefreshPage, FromRefreshPage>();
