// Plain requests to the server. Their errors are fit to show.
import { element } from "../shell/dom.js";

/**
 * @param {string} url
 * @param {object} request
 */
export async function post(url, request) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(request) }).catch(() => {
    throw new Error(
      "pathlens does not answer, so that was not done. Start it again, then repeat it.",
    );
  });
  if (response.ok) return response;
  if (response.status < 500) throw new Error(await response.text());
  throw new Error("pathlens failed. The terminal has the details.");
}

/**
 * Saves the answer as a file.
 * @param {string} url
 * @param {object} request
 */
export async function download(url, request) {
  const response = await post(url, request);
  const name = fileName(response.headers.get("Content-Disposition") ?? "");
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} disposition A Content-Disposition header. */
export function fileName(disposition) {
  const [, encoded = "", plain] =
    disposition.match(/filename\*=UTF-8''(.+)|filename="?([^";]+)"?$/) ?? [];
  return plain ?? decodeURIComponent(encoded);
}
