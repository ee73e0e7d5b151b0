import { App } from "../refresh/app";
import "../refresh/refresh.css";
import { mount } from "../shared/editor";

mount(<App />);
