import pytest

from replyqa import net

PRIVATE = {
    "loopback": "127.0.0.1",
    "unspecified": "0.0.0.0",
    "10/8": "10.1.2.3",
    "172.16/12": "172.20.0.5",
    "192.168/16": "192.168.7.7",
    "link-local": "169.254.7.7",
    "carrier-grade NAT": "100.64.7.7",
    "multicast": "224.0.7.7",
    "IPv6 loopback": "::1",
    "IPv6 link-local": "fe80::7",
    "IPv6 unique local": "fd12::7",
    "IPv6 site-local": "fec0::7",
    "IPv4-mapped": "::ffff:10.1.2.3",
    "IPv4-compatible": "::10.1.2.3",
    "NAT64": "64:ff9b::10.1.2.3",
    "6to4": "2002:a01:203::",
}


def refusal(url="http://shop.example/"):
    with pytest.raises(net.NetError) as raised:
        net.request("GET", url)
    return raised.value


@pytest.mark.parametrize("address", PRIVATE.values(), ids=PRIVATE)
def test_a_private_address_is_refused_by_name_and_by_number(network, address):
    network.names["shop.example"] = [address]
    for error in (refusal(), refusal(f"http://[{address}]/" if ":" in address else f"http://{address}/")):
        assert (error.kind, error.permanent, error.may_have_arrived) == ("blocked", True, False)
        assert "REPLYQA_ALLOWED_PRIVATE_HOSTS" in str(error)
    assert network.connected == []


def test_one_private_address_among_public_ones_refuses_the_host(network):
    network.names["shop.example"].append("10.1.2.3")
    assert refusal().kind == "blocked"
    assert network.connected == []


@pytest.mark.parametrize("address", ["8.8.8.8", "2600::7", "64:ff9b::808:808"])
def test_the_vetted_address_is_the_one_connected_to(network, address):
    network.names["shop.example"] = [address]
    assert net.request("GET", "https://shop.example:8443/").text == "ok"
    assert (network.looked_up, network.connected) == (["shop.example"], [(address, 8443)])
    assert network.handshakes == [("shop.example", True)]
    assert b"Host: shop.example:8443\r\n" in network.sent


def test_a_name_is_vetted_anew_for_each_connection(network):
    net.request("GET", "http://shop.example/")
    network.names["shop.example"] = ["10.1.2.3"]
    assert refusal().kind == "blocked"


@pytest.mark.parametrize("entry", ["shop.example", " Shop.Example. ", "10.1.2.3", "10.0.0.0/8"])
def test_the_operator_can_allow_a_name_an_address_or_a_network(network, settings, entry):
    network.names["shop.example"] = ["10.1.2.3"]
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = [entry]
    assert net.request("GET", "http://shop.example/").text == "ok"


@pytest.mark.parametrize("entry", ["example", "op.example", "10.1.2.4", "10.2.0.0/16", "fd00::/8", "", "*"])
def test_an_entry_allows_nothing_beside_itself(network, settings, entry):
    network.names["shop.example"] = ["10.1.2.3"]
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = [entry]
    assert refusal().kind == "blocked"


def test_the_operators_own_endpoint_needs_no_entry(network):
    network.names["shop.example"] = ["10.1.2.3"]
    assert net.request("GET", "http://shop.example/", allow_private=True).text == "ok"


def test_the_next_address_is_tried_when_one_refuses(network):
    network.names["shop.example"] = ["2600::7", "8.8.8.8"]
    network.refusing.add("2600::7")
    assert net.request("GET", "http://shop.example/").text == "ok"
    assert network.connected == [("2600::7", 80), ("8.8.8.8", 80)]


@pytest.mark.parametrize(
    "url",
    [
        "",
        "shop.example",
        "ftp://shop.example/",
        "http:///orders",
        "http://shop.example:0/",
        "http://shop.example:99999/",
    ],
)
def test_only_http_urls_are_sent(network, url):
    assert refusal(url).kind == "invalid"
    assert network.looked_up == []
