// Steps that wait for what they lead to, so that no check depends on the machine's speed.

/** Runs the action, waits until the page that it leads to has loaded, and gives that page's status. */
export async function follow(page, action) {
    const [reply] = await Promise.all([page.waitForNavigation(), action()]);
    return reply?.status();
}

/** Stops the clock of the tab's pages. Their timers then fire only with `page.clock.fastForward()`. */
export async function stopClock(page) {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(Date.now());
}
