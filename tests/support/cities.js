// Real cities, from GeoNames (CC BY 4.0) as Debian's libtimezonemap-data installs them.
import { readFileSync } from "node:fs";

/**
 * The homes of `count` people picked at random.
 * @param {number} count
 * @param {() => number} random from 0 up to 1
 */
export function pickCities(count, random) {
    let people = 0;
    const cities = readFileSync("/usr/share/libtimezonemap/ui/cities15000.txt", "utf8")
        .trim()
        .split("\n")
        .map((line) => line.split("\t"))
        .map((row) => ({ lat: Number(row[4]), lon: Number(row[5]), upTo: (people += Number(row[14])) }));
    return Array.from({ length: count }, () => {
        const person = random() * people;
        const { lat, lon } = cities.find((city) => city.upTo > person) ?? cities[0];
        return { lat, lon };
    });
}
