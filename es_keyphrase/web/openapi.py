"""The API's description, from its routes."""

from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter, create_model

from .routes import LISTING, OF_AN_INDEX, PREFIX

_INDEX = {"name": "index", "in": "path", "required": True, "schema": {"type": "string"}}


def describe(needs_token: bool) -> dict[str, Any]:
    routes = {PREFIX: LISTING} | {f"{PREFIX}/{{index}}{end}": it for end, it in OF_AN_INDEX.items()}
    refusal = create_model("Refusal", detail=(str, ...))
    models = [refusal, *(it.gives for it in routes.values())]
    models += [it.asks for it in routes.values() if it.method == "POST"]
    schemas, shared = TypeAdapter.json_schemas(
        [(model, "validation", TypeAdapter(model)) for model in models],
        ref_template="#/components/schemas/{model}",
    )

    def content(model: Any, **more: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schemas[model, "validation"]}}, **more}

    paths = {}
    for path, route in routes.items():
        operation: dict[str, Any] = {
            "operationId": route.name,
            "description": route.description,
            "parameters": [] if route is LISTING else [_INDEX],
            "responses": {
                "200": content(route.gives, description="The answer"),
                "4XX": content(refusal, description="A refusal"),
            },
        }
        if route.method == "POST":
            operation["requestBody"] = content(route.asks, required=True)
        else:
            operation["parameters"] += [
                {"name": name, "in": "query", "schema": schema}
                for name, schema in route.asks.model_json_schema()["properties"].items()
            ]
        paths[path] = {route.method.lower(): operation}
    description: dict[str, Any] = {
        "openapi": "3.1.0",
        "info": {"title": "es-keyphrase", "version": version("es-keyphrase")},
        "paths": paths,
        "components": {"schemas": shared["$defs"]},
    }
    if needs_token:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        description["components"]["securitySchemes"] = schemes
        description["security"] = [{"token": []}]
    return description
