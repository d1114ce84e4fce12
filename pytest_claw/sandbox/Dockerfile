# The default image of the Docker sandbox. Its tag follows this file's content.
FROM python:3.11-slim-bookworm

# Playwright brings a Node of its own, which needs libatomic1.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        chromium-headless-shell curl ffmpeg file fonts-dejavu-core fonts-noto-cjk \
        fonts-noto-color-emoji git jq libatomic1 make nodejs patch poppler-utils procps sqlite3 \
        unzip zip \
    && rm -rf /var/lib/apt/lists/*

# Commands run as `nobody`, so the browser must not go into root's home.
ENV PLAYWRIGHT_BROWSERS_PATH=/opt/playwright
RUN pip install --no-cache-dir opencv-python-headless pdf2image pillow playwright pytest pyyaml \
    && playwright install --with-deps --only-shell chromium \
    && rm -rf /var/lib/apt/lists/*
