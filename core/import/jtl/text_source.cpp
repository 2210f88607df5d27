#include "core/import/jtl/text_source.h"

namespace kneepoint::jtl {

Result<> TextSource::open() {
    if (!file_.open(QIODevice::ReadOnly)) {
        return bad_input(file_.errorString());
    }
    const auto marked = QStringConverter::encodingForData(file_.peek(4));
    if (marked == QStringConverter::Utf8) {
        file_.skip(3);
    } else if (marked) {
        decoder_ = QStringDecoder(*marked);
    }
    return advance();
}

Result<> TextSource::advance() {
    piece_ = file_.read(1 << 20);
    if (file_.error() != QFile::NoError) {
        return bad_input(file_.errorString());
    }
    if (decoder_.isValid()) {
        piece_ = QString(decoder_(piece_)).toUtf8();
    }
    return progress_.reach(file_.pos(), file_.size());
}

} // namespace kneepoint::jtl
