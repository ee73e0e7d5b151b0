import { App } from "../provenance/app";
import "../provenance/provenance.css";
import { mount } from "../shared/editor";

mount(<App />);
