import httpx
import pytest


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com"}, 403),
        ({"Host": "localhost.example.com"}, 403),
    ],
)
def test_a_request_without_the_token_or_from_elsewhere_is_refused(home, headers, status):
    home.save("Port 8443.")
    for response in (
        home.client.http.post("api/context", json={"cwd": "/p/shop"}, headers=headers),
        home.client.http.get("notes?cwd=/p/shop", headers=headers),
    ):
        assert response.status_code == status
        assert "8443" not in response.text
        assert "shop" not in response.text


def test_the_token_in_the_address_becomes_a_cookie(home):
    with httpx.Client(trust_env=False, verify=False) as browser:
        arrival = browser.get(home.address("notes"), headers={"Sec-Fetch-Mode": "navigate"})
        assert "token" not in arrival.headers["location"]
        assert "HttpOnly" in arrival.headers["set-cookie"]
        assert browser.post(f"{home.client.url}api/context", json={}).status_code == 200


@pytest.mark.parametrize("declared", [True, False])
def test_a_request_past_4_mb_is_refused(home, declared):
    body = b'{"message": "' + b"x" * 4_200_000 + b'"}'
    response = home.client.http.post("api/context", content=body if declared else iter([body]))
    assert (response.status_code, response.json()) == (413, {"error": "The request is larger than 4 MB."})


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"query": 3}', b"\xff", b'{"query": "\\ud800"}', b"[" * 100_000])
def test_a_malformed_body_is_a_refusal(home, body):
    response = home.client.http.post("api/search", content=body)
    assert response.status_code == 400
    assert "not valid" in response.json()["error"]


def test_a_browser_may_keep_static_files_and_no_page(home):
    style = home.client.http.get("static/app.css")
    assert style.headers["cache-control"] == "no-cache"
    assert home.client.http.get("static/app.css", headers={"If-None-Match": style.headers["etag"]}).status_code == 304
    assert home.client.http.get("notes").headers["cache-control"] == "no-store"
