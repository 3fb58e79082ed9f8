// What every page does: report the browser's time zone, and let a banner be hidden until the tab is closed.

document.cookie = `time_zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}; path=/admin/; max-age=31536000; samesite=lax`;

document.addEventListener("DOMContentLoaded", () => {
  for (const banner of document.querySelectorAll("[data-banner]")) {
    const key = `banner:${banner.querySelector("p").textContent}`;
    if (sessionStorage.getItem(key)) banner.remove();
    banner.querySelector("button").addEventListener("click", () => {
      sessionStorage.setItem(key, "hidden");
      banner.remove();
    });
  }
});
