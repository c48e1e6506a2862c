"""Nodes that belong to one test, started by the same code as `local start`."""

import json
from urllib.request import ProxyHandler, build_opener

from es_keyphrase.localnode import node as local_node
from es_keyphrase.localnode.home import Home


def get_json(url):
    with build_opener(ProxyHandler({})).open(url, timeout=120) as reply:
        return json.load(reply)


class Node:
    """A node whose `url` and data stay the same across `stop` and `start`."""

    def __init__(self, folder, settings=None, heap="512m", version=None):
        self.home = Home(folder)
        self.options = {"settings": settings, "heap": heap, "version": version}
        self.url = self.pid = None

    def start(self):
        state = local_node.start(self.home, **self.options)
        self.url, self.pid = state["url"], state["pid"]
        return self

    def stop(self):
        local_node.stop(self.home)

    def restart(self):
        self.stop()
        return self.start()


def start_pair(start_node):
    """Start two nodes that form one cluster. The first is its only manager."""
    first = start_node(
        {
            "discovery.type": "zen",
            "discovery.seed_hosts": [],
            "node.name": "first",
            "cluster.initial_cluster_manager_nodes": ["first"],
        }
    )
    (about,) = get_json(f"{first.url}/_nodes/transport")["nodes"].values()
    second = start_node(
        {
            "discovery.type": "zen",
            "discovery.seed_hosts": [about["transport_address"]],
            "node.name": "second",
            "node.roles": ["data", "ingest"],
        }
    )
    get_json(f"{first.url}/_cluster/health?wait_for_nodes=2&timeout=60s")
    return first, second
