import { App } from "../chat/app/app";
import "../chat/app/chat.css";
import { mount } from "../shared/editor";

mount(<App />);
