import "../shared/base.css";
import { mount } from "../shared/editor";
import "../table/table.css";
import { Viewer } from "../table/viewer";

mount(<Viewer />);
