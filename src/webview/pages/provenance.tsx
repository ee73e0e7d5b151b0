import { App } from "../provenance/app";
import "../provenance/provenance.css";
import { mount } from "../shared/host";

mount(<App />);
