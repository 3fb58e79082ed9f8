from urllib.parse import urlencode

import pytest

from replyqa.channels.adapter import Forged
from replyqa.channels.wecom.envelope import Envelope
from replyqa.conversations.models import Message
from replyqa.core.models import Job
from tests.support.connecting import make_channel
from tests.support.wecom_server import AES_KEY, CORP_ID, TOKEN, encrypt, sign, xml

ENVELOPE = Envelope(TOKEN, AES_KEY, CORP_ID)
# WeCom's two official vectors.
URL_CHECK = {
    "msg_signature": "5c45ff5e21c57e6ad56bac8758b79b1d9ac89fd3",
    "timestamp": "1409659589",
    "nonce": "263014780",
    "echostr": "P9nAzCzyDtyTWESHep1vC5X9xho/qYX3Zpb4yKa9SKld1DsH3Iyt3tP3zNdtp+4RPcs8TgAE7OaBO+FZXvnaqQ==",
}
MESSAGE_QUERY = "msg_signature=477715d11cdb4164915debcba66cb864d751f3e6&timestamp=1409659813&nonce=1372623149"
MESSAGE = (
    "RypEvHKD8QQKFhvQ6QleEB4J58tiPdvo+rtK1I9qca6aM/wvqnLSV5zEPeusUiX5L5X/0lWfrf0QADHHhGd3QczcdCUpj911L3vg3W/sYYvuJTs3"
    "TUUkSUXxaccAS0qhxchrRYt66wiSpGLYL42aM6A8dTT+6k4aSknmPj48kzJs8qLjvd4Xgpue06DOdnLxAUHzM6+kDZ+HMZfJYuR+LtwGc2hgf5gs"
    "ijff0ekUNXZiqATP7PF5mZxZ3Izoun1s4zG4LUMnvw2r+KqCKIw+3IQH03v+BCA9nMELNqbSf6tiWSrXJB3LAVGUcallcrw8V2t9EL4EhzJWrQUa"
    "x5wLVMNS0+rUPA3k22Ncx4XXZS9o0MBH27Bo6BpNelZpS+/uh9KsNlY6bHCmJU9p8g7m3fVKn28H3KDYA5Pl/T8Z1ptDAVe0lXdQ2YoyyH2uyPIG"
    "HBZZIs2pDBS8R07+qN+E7Q=="
)


def opened(ciphertext):
    return ENVELOPE.open(ciphertext, signature=sign(ciphertext, "1", "2"), timestamp="1", nonce="2")


@pytest.mark.parametrize("plus", ["%2B", "+"], ids=["as sent", "decoded by a proxy"])
def test_the_official_url_check_gets_the_bare_plaintext(agent, wecom, plus):
    make_channel(agent, "wecom_kf", wecom)
    response = wecom.call_back("GET", f"{wecom.callback_url}?{urlencode(URL_CHECK).replace('%2B', plus)}")
    assert (response.status_code, response.content) == (200, b"1616140317555161061")


def test_the_official_message_is_stored(agent, wecom):
    make_channel(agent, "wecom_app", wecom)
    response = wecom.call_back("POST", f"{wecom.callback_url}?{MESSAGE_QUERY}", xml(Encrypt=MESSAGE).encode())
    message = Message.objects.get()
    assert (response.status_code, response.content) == (200, b"")
    assert (message.text, message.external_id) == ("hello", "4561255354251345929")
    assert message.sender.external_id.endswith(":mycreate")


def test_the_stand_in_seals_a_known_vector():
    ciphertext = encrypt("ping", prefix=b"0123456789abcdef")
    assert ciphertext == "sKqRbbiSUnDhFHOvPjtUMcCH6ZQ849mRU831Gym/nHSRpoDSVLeqvEUQxPwjryFkT8qNVgXMAcuDkrwqoALT9A=="
    assert sign(ciphertext, "1700000000", "42") == "71524bcecc5f727948b2aaf52dd3da7e78997421"


def test_every_length_of_padding_opens():
    for length in range(33):
        assert opened(encrypt("好" + "a" * length)).decode() == "好" + "a" * length


@pytest.mark.parametrize(
    "ciphertext",
    [
        "",
        "not base64!",
        "中文",
        "AAAA",
        "A" * 43 + "=",
        pytest.param(encrypt("hi", receive_id="x"), id="another receiver"),
    ],
)
def test_a_signed_envelope_with_bad_contents_is_refused(ciphertext):
    with pytest.raises(Forged):
        opened(ciphertext)


@pytest.mark.parametrize("wrong", [{"token": "another"}, {"receive_id": "wxAnother"}], ids=["signature", "company"])
def test_a_forged_callback_starts_nothing(agent, wecom, wrong):
    channel = make_channel(agent, "wecom_kf", wecom)
    assert wecom.announce(**wrong).status_code == 403
    channel.refresh_from_db()
    assert channel.refused_at
    assert not channel.heard_at
    assert not Job.objects.filter(kind="wecom.sync")


@pytest.mark.parametrize(
    "body", [b"", b"{}", b"\xff\xfe", b'<!DOCTYPE x [<!ENTITY a "b">]><xml><Encrypt>&a;</Encrypt></xml>', b"<xml/>"]
)
def test_a_body_that_is_no_envelope_is_refused(agent, wecom, body):
    make_channel(agent, "wecom_kf", wecom)
    assert wecom.call_back("POST", f"{wecom.callback_url}?msg_signature=%E4%B8%AD", body).status_code == 403
