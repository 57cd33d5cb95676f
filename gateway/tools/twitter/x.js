// The steps on x.com. Elements are found by X's test ids, which are the same in every language.
(data) => {
  const one = (name, root = document) => root?.querySelector(`[data-testid="${name}"]`);
  const click = (button) => {
    if (!button || button.disabled || button.getAttribute("aria-disabled") === "true") return false;
    button.click();
    return true;
  };
  const status = (link) => link?.pathname.match(/^\/(\w+)\/status\/(\d+)/);
  // X draws emoji as images.
  const words = (node) => node.nodeType === Node.TEXT_NODE ? node.data
    : node.nodeName === "IMG" ? node.alt : [...node.childNodes].map(words).join("");
  const typed = (box) => [...box.querySelectorAll("[data-block]")].map(words).join("\n").trim();
  const badge = (name) => {
    const link = one(name);
    return link && Number(link.getAttribute("aria-label")?.match(/\d[\d,.\s]*/)?.[0].replace(/\D/g, "") ?? 0);
  };

  const account = one("AppTabBar_Profile_Link")?.pathname.slice(1) ?? null;
  const dialog = one("tweetTextarea_0", document.querySelector('[role="dialog"]'))?.closest('[role="dialog"]');

  const posts = () => [...document.querySelectorAll('article[data-testid="tweet"]')].flatMap((article) => {
    // A quoted post sits inside a block that acts as a link.
    const own = (selector) => [...article.querySelectorAll(selector)].find((each) => !each.closest('div[role="link"]'));
    const time = own('a[href*="/status/"] time'), found = status(time?.closest("a"));
    if (!found) return [];
    const text = own('[data-testid="tweetText"]');
    const post = {
      id: found[2], author: found[1], text: text ? words(text) : "", time: time.dateTime,
      partial: !!own('[data-testid="tweet-text-show-more-link"]'),
      liked: !!one("unlike", article), reposted: !!one("unretweet", article),
    };
    return [{ article, post }];
  });

  // The tab that the gateway opened is known by the address that it was loaded with, and from then on by a mark.
  const isOurs = () => {
    const asked = new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href).searchParams;
    if (asked.get("text") === data.text && asked.get("in_reply_to") === data.reply_to) {
      window.macGatewayComposer ??= data.mark;
    }
    return window.macGatewayComposer === data.mark;
  };
  const isReady = () => isOurs() && !!dialog && account === data.account && !one("tweetTextarea_1", dialog)
    && typed(one("tweetTextarea_0", dialog)) === data.text && !!one("tweet", dialog) === (data.reply_to !== null);

  return ({
    look() {
      const box = one("tweetTextarea_0", dialog ?? document);
      return {
        account, posts: posts().map((each) => each.post), composing: box ? typed(box) : "",
        notifications: badge("AppTabBar_Notifications_Link") ?? null,
        messages: badge("AppTabBar_DirectMessage_Link") ?? null,
      };
    },
    press() {
      const article = posts().find((each) => each.post.id === data.post)?.article;
      // A repost menu that is already open belongs to some other post.
      if (!article || account !== data.account || one("retweetConfirm")) return false;
      return click(one(data.button, article));
    },
    repost: () => account === data.account && click(one("retweetConfirm")),
    composer() {
      if (!isOurs()) return null;
      const toast = one("toast"), found = status(toast?.querySelector('a[href*="/status/"]'));
      return { ready: isReady(), open: !!dialog, notice: !!toast, posted: found?.[1] === data.account ? found[2] : null };
    },
    send: () => isReady() && click(one("tweetButton", dialog)),
    leave: () => isReady() && click(one("app-bar-close", dialog)),
    keep: () => isOurs() && click(one("confirmationSheetConfirm")),
  })[data.step]();
}
