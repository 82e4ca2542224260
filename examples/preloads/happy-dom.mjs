// loopcheck conform --preload happy-dom.mjs
import { Window } from "happy-dom";

const settings = {
  enableJavaScriptEvaluation: true,
  suppressInsecureJavaScriptEnvironmentWarning: true,
};

export const window = () => new Window({ url: "http://localhost/", settings });
