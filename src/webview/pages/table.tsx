import "../shared/base.css";
import { mount } from "../shared/host";
import "../table/table.css";
import { Viewer } from "../table/viewer";

mount(<Viewer />);
