// Certificates for the tests and the benchmarks of TLS.
import { execFileSync } from "node:child_process";

/**
 * Writes a self-signed P-256 certificate for 127.0.0.1 and its key into `folder`, and returns their paths.
 * @param {string} folder @param {string} name the certificate's common name
 */
export function writeCertificate(folder, name) {
    const paths = { certificate: `${folder}/certificate.pem`, key: `${folder}/key.pem` };
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-subj", `/CN=${name}`, "-out", paths.certificate, "-keyout", paths.key], { stdio: "pipe" });
    return paths;
}
