// Every Node under Wine loads this. Wine 8 lacks TCP's keep-alive timer, and fails a connection that asks for it.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
