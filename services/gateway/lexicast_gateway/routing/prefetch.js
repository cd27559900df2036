// Fetches what lexicast expects a learner to open next. docs/prefetching.md shows how to use it.
(() => {
  "use strict";
  const STORE = "lexicast.list";
  let hints = [];

  // Storage throws where the browser blocks it, and then only attribution is lost.
  const attempt = (work) => {
    try {
      return work();
    } catch {
      return null;
    }
  };
  // The latest list and the one before, since a page may ask for its own before it reports its view.
  let lists = [attempt(() => JSON.parse(sessionStorage.getItem(STORE)))];

  const whenShown = (work) =>
    document.prerendering
      ? document.addEventListener("prerenderingchange", work, { once: true })
      : work();

  const addHint = (tag, properties) =>
    hints.push(document.head.appendChild(Object.assign(document.createElement(tag), properties)));

  /** Takes a reply of GET /v1/learners/{id}/prefetch. A later call replaces an earlier one. */
  function prefetch(list) {
    whenShown(() => {
      const resources = list.resources.map((resource) => resource.id);
      lists = [{ id: list.id, resources }, lists[0]];
      attempt(() => sessionStorage.setItem(STORE, JSON.stringify(lists[0])));
      hints.forEach((hint) => hint.remove());
      hints = [];
      if (navigator.connection?.saveData) return;

      const rules = list.fetch.speculation_rules;
      const byRules = HTMLScriptElement.supports?.("speculationrules")
        ? rules.prefetch.flatMap((rule) => rule.urls)
        : [];
      if (byRules.length) addHint("script", { type: "speculationrules", text: JSON.stringify(rules) });
      for (const href of list.fetch.urls) {
        if (!byRules.includes(href)) addHint("link", { rel: "prefetch", href });
      }
    });
  }

  /** Calls `send` with a view event once the learner really sees this page. */
  function viewed(resource, send) {
    const id = String(resource);
    const source = lists.find((list) => list?.resources.includes(id));
    const cited = source ? { prefetch_id: source.id } : {};
    whenShown(() => send({ type: "view", resource: id, ...cited }));
  }

  window.lexicast = { prefetch, viewed };
})();
