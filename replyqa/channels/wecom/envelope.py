"""WeCom's callback envelope: a SHA-1 signature over AES-256-CBC ciphertext."""

import base64
import hashlib
import hmac
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from replyqa.channels.adapter import Forged

PADDING_BITS = 256  # WeCom pads to 32 bytes, which is not the cipher's block.
RANDOM_BYTES, LENGTH_BYTES = 16, 4


@dataclass(frozen=True, repr=False)
class Envelope:
    token: str
    aes_key: str
    receive_id: str

    def open(self, ciphertext: str, *, signature: str, timestamp: str, nonce: str) -> bytes:
        expected = hashlib.sha1("".join(sorted([self.token, timestamp, nonce, ciphertext])).encode()).hexdigest()
        if not hmac.compare_digest(expected.encode(), signature.encode()):
            raise Forged
        key = base64.b64decode(f"{self.aes_key}=")
        decryptor = Cipher(algorithms.AES(key), modes.CBC(key[:16])).decryptor()
        unpadder = PKCS7(PADDING_BITS).unpadder()
        try:
            padded = decryptor.update(base64.b64decode(ciphertext)) + decryptor.finalize()
            plain = (unpadder.update(padded) + unpadder.finalize())[RANDOM_BYTES:]
        except ValueError:
            raise Forged from None
        end = LENGTH_BYTES + int.from_bytes(plain[:LENGTH_BYTES], "big")
        if plain[end:] != self.receive_id.encode():
            raise Forged
        return plain[LENGTH_BYTES:end]
