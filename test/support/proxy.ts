import { createServer, request } from "node:http";
import { connect, type AddressInfo, type Socket } from "node:net";
import type { ModelServer } from "./model-server";
import { once } from "./waiting";

/** A company's proxy. Behind it is only the scripted server, under a name that nothing else can resolve. */
export async function startProxy(behind: ModelServer) {
  const port = Number(new URL(behind.url).port);
  const sockets = new Set<Socket>();
  const proxy = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const path = new URL(incoming.url!).pathname;
    const onward = request({ host: "127.0.0.1", port, path, method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
  });
  proxy.on("connection", (socket) => sockets.add(socket.unref()));
  proxy.on("connect", (incoming, client) => {
    if (!incoming.url!.startsWith("models.invalid")) return void client.destroy();
    const onward = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    sockets.add(onward.unref());
    for (const end of [client, onward]) end.on("error", () => [client, onward].forEach((each) => each.destroy()));
    client.pipe(onward).pipe(client);
  });
  await once(proxy.unref().listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    apiBase: "http://models.invalid/v1",
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await once(proxy.close(), "close");
    },
  };
}
