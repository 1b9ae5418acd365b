// The formats of small updates, written from the manual and with other programs than ours.
import { execFileSync } from "node:child_process";
import { createCipheriv } from "node:crypto";
import { sha256 } from "./studio.js";

/** Bytes that do not compress, and are the same for the same seed. */
export const noise = (length, seed = 0) => createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(length));

/** Bytes that compress to about half, and have no repeated chunk. */
export const compressible = (length, seed) => Buffer.from(noise(length / 2, seed).toString("hex"));

/** `bytes`, with `removed` of them at `offset` replaced by `text`. */
export const spliced = (bytes, offset, removed, text) => Buffer.concat([bytes.subarray(0, offset), Buffer.from(text), bytes.subarray(offset + removed)]);

export const zstd = (input) => execFileSync("zstd", ["--stdout"], { input, maxBuffer: Infinity });

export function littleEndian(number, length = 8) {
    const bytes = Buffer.alloc(8);
    bytes.writeBigUInt64LE(BigInt(number));
    return bytes.subarray(0, length);
}

/** The index entry of one chunk. */
export function entryOf(input) {
    const hash = execFileSync("b2sum", ["--length=128"], { input, encoding: "utf8" });
    return Buffer.concat([Buffer.from(hash.slice(0, 16), "hex"), littleEndian(input.length, 2)]);
}

/** The manifest's entry for a block that is one chunk. */
export const blockOf = (bytes) => ({ size: bytes.length, index: { size: 10, sha256: sha256(entryOf(bytes)) } });

/** The two steps of a patch. */
export const copyStep = (hash, offset, size) => Buffer.concat([Buffer.from("C"), Buffer.from(hash, "hex"), littleEndian(offset), littleEndian(size)]);
export const newStep = (size, frame) => Buffer.concat([Buffer.from("N"), littleEndian(size), littleEndian(frame.length), frame]);
