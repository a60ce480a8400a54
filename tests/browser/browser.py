"""Headless Chromium, for the tests of the page and of the VS Code extension."""

import os
import shutil
import time

from harness import ProjectTest
from selenium import webdriver
from selenium.common.exceptions import (ElementClickInterceptedException,
                                        ElementNotInteractableException,
                                        StaleElementReferenceException, TimeoutException)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

PATIENCE = 600  # seconds; only a failing test waits so long
WHILE_REDRAWN = [ElementClickInterceptedException, ElementNotInteractableException,
                 StaleElementReferenceException]
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,900"]


class BrowserTest(ProjectTest):
    def open_browser(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.browser = webdriver.Chrome(options=options,
                                        service=Service(shutil.which("chromedriver")))
        self.addCleanup(self.browser.quit)

    def elements(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are shown, with white space made plain."""
        return [" ".join(element.text.split()) for element in self.elements(selector)
                if element.is_displayed()]

    def wait_until(self, condition, description):
        wait = WebDriverWait(self.browser, PATIENCE, 0.5, WHILE_REDRAWN)
        try:
            return wait.until(lambda _: condition())
        except TimeoutException:
            self.fail(f"never saw {description}; the window shows: {self.texts('body')}")

    def repeat_until(self, action, condition, description):
        """For an action that is lost if the window is not ready for it. Doing it again may cancel
        the first, so each try is given twice as long as the last."""
        pause, next_try = 2, 0

        def is_done():
            nonlocal pause, next_try
            if next_try and condition():
                return True
            if time.monotonic() >= next_try:
                action()
                pause, next_try = 2 * pause, time.monotonic() + pause
            return False
        self.wait_until(is_done, description)

    def shown(self, selector, text):
        return [element for element in self.elements(selector)
                if element.is_displayed() and text in " ".join(element.text.split())]

    def await_element(self, selector, text=""):
        self.wait_until(lambda: self.shown(selector, text), f"{selector} with '{text}'")

    def click(self, selector, text=""):
        """Tries again if the element is replaced meanwhile."""
        def has_clicked():
            found = self.shown(selector, text)
            if found:
                found[0].click()
            return found
        self.wait_until(has_clicked, f"{selector} with '{text}'")
