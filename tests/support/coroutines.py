"""Runs a coroutine from a test."""

import asyncio
from concurrent.futures import ThreadPoolExecutor


def run_coroutine(coroutine, seconds):
    """In a thread, because Playwright keeps an event loop running in the tests' own."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(coroutine, seconds)).result()
