"""The page, in headless Chromium. A package, so that its tests share one server and browser."""
