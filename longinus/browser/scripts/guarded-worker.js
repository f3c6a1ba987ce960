// What a worker gets once its page is under guard.

import "./answers.js";
import { pauseMessages } from "./sockets.js";

const always = () => true;
pauseMessages(always, always);
