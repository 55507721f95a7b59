// A stand-in for a shop's API, with made-up orders. It listens on this machine only.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const server = createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  const day = url.searchParams.get("day");
  console.log(request.method, url.pathname, await text(request));
  const orders = ["O'Brien & Sons", "Okafor Ltd", "O'Brien & Sons"].map((customer, index) => ({
    id: `${day}-${index}`,
    customer,
    cents: 1500 * (index + 1),
  }));
  // The shop is closed on Sundays.
  const answer = url.pathname !== "/orders" ? { sent: true } : new Date(day).getUTCDay() === 0 ? [] : orders;
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
});

server.listen(Number(process.argv[2] ?? 8090), "127.0.0.1", () => console.log(`Port ${server.address().port}`));
