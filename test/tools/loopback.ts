import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { once } from "../support/waiting";

/** An HTTP server on a free loopback port, until it is disposed of. */
export async function serve(listener: RequestListener) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url!);
    listener(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    server,
    paths,
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
