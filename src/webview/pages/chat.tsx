import { App } from "../chat/app";
import "../chat/chat.css";
import { mount } from "../shared/host";

mount(<App />);
