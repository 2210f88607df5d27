#include "core/cluster/seal.h"

#include <QCryptographicHash>

#include <openssl/evp.h>
#include <openssl/rand.h>

namespace kneepoint::cluster {
namespace {

constexpr int key_size = 32;
constexpr int id_size = 2 * key_size;
constexpr int nonce_size = 12;
constexpr int tag_size = 16;

const unsigned char* readable(QByteArrayView bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* writable(QByteArray& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

QByteArray random_bytes(int size) {
    QByteArray bytes(size, 0);
    if (RAND_bytes(writable(bytes), size) != 1) {
        qFatal("OpenSSL has no random numbers.");
    }
    return bytes;
}

enum class Direction { Decrypt, Encrypt };

/// Encrypting fills in `tag`, and decrypting checks it.
std::optional<QByteArray> aes_gcm(Direction direction, const QByteArray& key, QByteArrayView nonce,
                                  const QByteArray& also_signed, QByteArrayView input, QByteArray& tag) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* cipher = owner.get();
    const bool encrypts = direction == Direction::Encrypt;
    QByteArray output(input.size(), 0);
    int size = 0;
    const bool done =
        cipher != nullptr && key.size() == key_size &&
        EVP_CipherInit(cipher, EVP_aes_256_gcm(), readable(key), readable(nonce), encrypts ? 1 : 0) == 1 &&
        EVP_CipherUpdate(cipher, nullptr, &size, readable(also_signed),
                         static_cast<int>(also_signed.size())) == 1 &&
        EVP_CipherUpdate(cipher, writable(output), &size, readable(input), static_cast<int>(input.size())) ==
            1 &&
        (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, tag_size, tag.data()) == 1) &&
        EVP_CipherFinal(cipher, writable(output) + size, &size) == 1 &&
        (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, tag_size, tag.data()) == 1);
    return done ? std::optional(output) : std::nullopt;
}

} // namespace

QByteArray Seal::random_key() {
    return random_bytes(key_size);
}

QString Seal::sender_of(const QByteArray& sealed) {
    return QString::fromLatin1(sealed.left(id_size));
}

QByteArray Seal::close(const QByteArray& subject, const QByteArray& plain) const {
    const QByteArray nonce = random_bytes(nonce_size);
    QByteArray tag(tag_size, 0);
    const auto hidden = aes_gcm(Direction::Encrypt, key_, nonce, own_id_ + subject, plain, tag);
    return hidden ? own_id_ + nonce + tag + *hidden : QByteArray();
}

std::optional<QByteArray> Seal::open(const QByteArray& subject, const QByteArray& sealed) const {
    constexpr int head_size = id_size + nonce_size + tag_size;
    if (sealed.size() < head_size) {
        return std::nullopt;
    }
    QByteArray tag = sealed.mid(id_size + nonce_size, tag_size);
    return aes_gcm(Direction::Decrypt, key_, sealed.mid(id_size, nonce_size), sealed.left(id_size) + subject,
                   QByteArrayView(sealed).sliced(head_size), tag);
}

Identity::Identity()
    : key_(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, readable(random_bytes(key_size)), key_size),
           EVP_PKEY_free) {
    QByteArray public_key(key_size, 0);
    if (std::size_t size = key_size;
        !key_ || EVP_PKEY_get_raw_public_key(key_.get(), writable(public_key), &size) != 1) {
        qFatal("OpenSSL has no X25519.");
    }
    id_ = public_key.toHex();
}

std::optional<Seal> Identity::seal_with(const QString& other_id) const {
    const QByteArray public_key = QByteArray::fromHex(other_id.toLatin1());
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> other(
        public_key.size() == key_size && public_key.toHex() == other_id
            ? EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, readable(public_key), key_size)
            : nullptr,
        EVP_PKEY_free);
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> exchange(
        EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
    QByteArray shared(key_size, 0);
    if (std::size_t size = key_size; !other || !exchange || EVP_PKEY_derive_init(exchange.get()) != 1 ||
                                     EVP_PKEY_derive_set_peer(exchange.get(), other.get()) != 1 ||
                                     EVP_PKEY_derive(exchange.get(), writable(shared), &size) != 1) {
        return std::nullopt;
    }
    // RFC 7748, section 6.1: the key is derived from the shared secret and both public keys.
    const QString both = std::min(id_, other_id) + std::max(id_, other_id);
    return Seal(QCryptographicHash::hash(shared + both.toLatin1(), QCryptographicHash::Sha256), id_);
}

} // namespace kneepoint::cluster
