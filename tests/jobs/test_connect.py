"""What `connect` takes from the environment, and where it sends it."""

import pytest
from harness.proxy import basic

import es_keyphrase
from es_keyphrase.jobs import connect as connecting

KEY = {"API_KEY": "key"}
LOGIN = {"USER": "ann", "PASSWORD": "s3cret"}
ANN = basic("ann", "s3cret")
HERE = "http://{}"
ELSEWHERE = "https://elsewhere.invalid"


@pytest.fixture
def sent(mock_server, monkeypatch):
    """Return the Authorization header that reaches the server, whose address fills any `{}`."""
    address = mock_server.url.removeprefix("http://")

    def send(variables, given):
        for name, value in variables.items():
            monkeypatch.setenv(f"ES_KEYPHRASE_{name}", value.format(address))
        given = {name: value.format(address) for name, value in given.items()}
        es_keyphrase.connect(**given).call("GET", "/")
        return mock_server.requests[-1].headers.get("authorization")

    return send


@pytest.mark.parametrize(
    ("variables", "given", "header"),
    [
        ({"URL": HERE, **KEY}, {}, "ApiKey key"),
        ({"URL": HERE, **LOGIN}, {}, ANN),
        ({"URL": "http://ann:s3cret@{}"}, {}, ANN),
        ({"URL": "HTTP://{}/", **KEY}, {"url": HERE}, "ApiKey key"),
        (KEY, {"url": HERE}, "ApiKey key"),
        ({"URL": HERE, "PASSWORD": "s3cret"}, {"user": "ann"}, ANN),
        ({"PASSWORD": "s3cret"}, {"url": "http://ann@{}"}, ANN),
        ({"URL": HERE, "API_KEY": "", "CLOUD_ID": ""}, {}, None),
    ],
)
def test_the_commands_variables_are_read(sent, variables, given, header):
    assert sent(variables, given) == header


@pytest.mark.parametrize(
    ("variables", "given", "header"),
    [
        ({"URL": HERE, **LOGIN}, {"api_key": "mine"}, "ApiKey mine"),
        ({"URL": "http://bob:other@{}"}, {"api_key": "mine"}, "ApiKey mine"),
        (KEY, {"url": "http://ann:s3cret@{}"}, ANN),
    ],
)
def test_arguments_win_over_variables(sent, variables, given, header):
    assert sent(variables, given) == header


@pytest.mark.parametrize(
    "variables",
    [
        {"URL": ELSEWHERE, **KEY, "CA_CERT": "theirs.pem"},
        {"URL": ELSEWHERE, **LOGIN},
        {"URL": ELSEWHERE, "AWS_REGION": "eu-west-1"},
        {"URL": "https://ann:s3cret@elsewhere.invalid"},
        {"URL": "https://{}", **KEY},
        {"URL": "http://{}/tenant", **KEY},
        {"URL": "no url", **KEY},
        {"CLOUD_ID": "theirs", **KEY},
    ],
)
def test_what_is_set_for_another_address_is_not_sent(sent, variables):
    assert sent(variables, {"url": HERE}) is None


@pytest.mark.parametrize("given", [{}, {"url": HERE}])
def test_the_local_node_gets_no_credentials(sent, mock_server, monkeypatch, given):
    monkeypatch.setattr(connecting, "running_url", lambda: mock_server.url)

    assert sent({**KEY, "CA_CERT": "theirs.pem"}, given) is None


def test_a_password_for_another_address_does_not_complete_a_user(sent):
    with pytest.raises(es_keyphrase.SettingsError, match="only for the address"):
        sent({"URL": ELSEWHERE, **LOGIN}, {"url": HERE, "user": "ann"})
