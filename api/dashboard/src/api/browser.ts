const NAME = "assay-browser";

function make() {
  const key = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
  localStorage.setItem(NAME, key);
  return key;
}

/**
 * Goes with every request, and the session's cookie is void without it. A browser sends a cookie to every port of a
 * host, so also to the servers of other users. Its storage is per port.
 */
export const browserKey = () => localStorage.getItem(NAME) ?? make();
