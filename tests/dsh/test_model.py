"""Memory's own model calls, through real DSH."""

import json

import pytest

from tests.support.dsh import Dsh, wait_for
from tests.support.model import TOO_LONG, CutShort, Failure, ScriptedModel
from webui.host.model import UNREACHABLE, BridgeModel, ModelFault, ModelReply, ModelRequest

ASKED = ModelRequest(system="Be brief.", prompt="总结 {{this}}", max_tokens=321)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """DSH, and the address that it gives its child. This process stands in for the child."""
    root = tmp_path_factory.mktemp("model")
    listener = root / "listen"
    listener.write_text('#!/bin/sh\nexec cat >"$0.heard"\n')
    listener.chmod(0o755)
    heard = root / "listen.heard"
    with Dsh(root, bridge={"python": str(listener), "startMs": 0}) as dsh, dsh.sdk(root):
        yield dsh, json.loads(wait_for(lambda: heard.exists() and heard.read_text(), "the handshake"))


def test_a_call_is_cheap_belongs_to_no_session_and_is_counted(host):
    dsh, address = host
    dsh.model.background = lambda request: "好的"
    assert BridgeModel(**address).complete(ASKED) == ModelReply("好的", input_tokens=120, output_tokens=7)

    sent = dsh.model.requests[-1]
    assert (sent.kind, sent.system, sent.text) == ("background", ASKED.system, ASKED.prompt)
    assert (sent.body["max_tokens"], sent.body["thinking"]) == (321, {"type": "disabled"})
    assert "dsh_session_log" not in sent.body


def test_a_reply_that_ran_out_of_tokens_says_so(host):
    dsh, address = host
    dsh.model.background = lambda request: CutShort("{")
    assert BridgeModel(**address).complete(ASKED).cut_short


@pytest.mark.parametrize(
    ("failure", "code"), [(Failure(401), "AUTH"), (Failure(500), "SERVER"), (TOO_LONG, "CONTEXT_WINDOW_EXCEEDED")]
)
def test_a_failure_is_named_and_not_retried(host, failure, code):
    dsh, address = host
    dsh.model.background = lambda request: failure
    before = len(dsh.model.requests)
    with pytest.raises(ModelFault) as raised:
        BridgeModel(**address).complete(ASKED)
    assert (raised.value.code, raised.value.too_long) == (code, failure is TOO_LONG)
    assert len(dsh.model.requests) == before + 1


def test_words_for_one_provider_never_go_to_another(host):
    dsh, address = host
    before = len(dsh.model.requests)
    with pytest.raises(ModelFault):
        BridgeModel(**address).complete(ModelRequest("", "private", 10, provider="a-local-model"))
    assert len(dsh.model.requests) == before


def test_the_default_route_is_one_of_the_routes(host):
    model = BridgeModel(**host[1])
    assert model.default_route() in model.routes()


def test_the_token_is_needed(host):
    with pytest.raises(ModelFault, match="FORBIDDEN"):
        BridgeModel(host[1]["url"], "wrong").complete(ASKED)


def test_a_host_that_has_gone_is_a_fault():
    with ScriptedModel() as gone:
        pass
    with pytest.raises(ModelFault, match=UNREACHABLE):
        BridgeModel(gone.url, "token").complete(ASKED)
