// Pictures for backgrounds.
import { deflateSync, gzipSync } from "node:zlib";

function chunk(type, data) {
    const body = Buffer.concat([Buffer.from(type), data]);
    const frame = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
    frame.writeUInt32BE(data.length);
    // A gzip stream ends with the same CRC-32 and the length.
    frame.writeUInt32BE(gzipSync(body).subarray(-8).readUInt32LE(), frame.length - 4);
    return frame;
}

/** A PNG with a gradient. Its header may claim another width. */
export function png(width, height, claimedWidth = width) {
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(claimedWidth);
    header.writeUInt32BE(height, 4);
    const row = (y) => [0, ...Array.from({ length: width }, (_, x) => [200, 80 + (x * 150) / width, 60 + (y * 150) / height]).flat()];
    const pixels = Buffer.from(Array.from({ length: height }, (_, y) => row(y)).flat());
    return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), chunk("IHDR", header), chunk("IDAT", deflateSync(pixels)), chunk("IEND", Buffer.alloc(0))]);
}
