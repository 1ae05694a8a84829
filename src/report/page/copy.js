// Copying a fixed size. The forecast has no such button, as it is not for setting by hand.
import { button, byId, el, resourcesOf } from "./format.js";

let toastTimer;

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 4000);
}

async function putOnClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain HTTP has only the older way.
    const focused = document.activeElement;
    const field = el("textarea", { readonly: "", style: "position: fixed; opacity: 0" }, text);
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    focused?.focus({ preventScroll: true });
    return copied;
  }
}

/** `what` names the text, as in "the fixed CPU size, 250m". */
export function copyButton(id, text, what, label) {
  const onclick = async () =>
    toast(
      (await putOnClipboard(text))
        ? `Copied ${what}`
        : "The browser does not allow copying; select the text instead",
    );
  const name = `Copy ${what}`;
  return button({ id, class: "copy", title: name, "aria-label": name, onclick }, label);
}

/** A container's `resources` at its fixed sizes, or "" if it has none. */
export function manifestOf(container) {
  const section = (name, field) => {
    const lines = resourcesOf(container).flatMap((resource) => {
      const value = container[resource].fixed?.[field];
      return value ? `    ${resource}: ${/^[\d.]+$/.test(value) ? `"${value}"` : value}\n` : [];
    });
    return lines.length > 0 ? `  ${name}:\n${lines.join("")}` : "";
  };
  const sections = section("requests", "quantity") + section("limits", "limit");
  return sections && `resources:\n${sections}`;
}
