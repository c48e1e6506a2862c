"""Running `enrich --follow` beside a test."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import es_keyphrase


@contextmanager
def following(cluster, name):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(es_keyphrase.enrich, cluster, name, follow=True, stop=stop)
        try:
            yield
        finally:
            stop.set()
            job.result()
