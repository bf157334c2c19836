// Plain requests to the server. Their errors are fit to show.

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
  if (response.ok) return response.json();
  if (response.status < 500) throw new Error(await response.text());
  throw new Error("pathlens failed. The terminal has the details.");
}
