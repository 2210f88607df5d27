#include "core/import/jtl/limits.h"
#include "core/import/jtl/readers.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace kneepoint::jtl {
namespace {

/// A sample whose end tag is yet to come.
struct OpenSample {
    /// In the order of `field_names`.
    std::array<std::string, field_names.size()> attributes;
    std::string failure;
    qint64 line = 0;
    bool is_http = false;
    bool holds_requests = false;

    Fields fields() const {
        Fields fields;
        for (std::size_t i = 0; i < attributes.size(); ++i) {
            fields.*field_names[i].field = attributes[i];
        }
        fields.failure = failure;
        fields.is_not_http = !is_http;
        return fields;
    }
};

bool is_sample(QStringView name) {
    return name == u"httpSample" || name == u"sample";
}

/// Blanks out references to control characters, which JMeter writes for a binary response and XML forbids.
QString well_formed(QByteArrayView bytes) {
    static const QRegularExpression forbidden(
        R"(&#(x(1?[[:xdigit:]]|fff[ef]|d[89a-f][[:xdigit:]]{2})|[12]?\d|3[01]);)",
        QRegularExpression::CaseInsensitiveOption);
    QString text = QString::fromUtf8(bytes);
    return bytes.contains("&#") ? text.replace(forbidden, " ") : text;
}

class ElementReader {
public:
    explicit ElementReader(Intake& intake) : intake_(intake) {}

    /// Takes text that ends with a tag. Where files were joined, each declaration starts a document.
    Result<> feed(QByteArrayView bytes) {
        constexpr QByteArrayView declaration("<?xml ");
        Result<> done;
        while (done && !bytes.isEmpty()) {
            if (bytes.startsWith(declaration)) {
                end_document();
            }
            const qsizetype next = bytes.indexOf(declaration, 1);
            const QByteArrayView part = next < 0 ? bytes : bytes.first(next);
            bytes = bytes.sliced(part.size());
            if (!ended_) {
                xml_.addData(well_formed(part));
                done = read_tokens();
            } else if (part.contains('<')) {
                done = text_after_end();
            }
        }
        return done;
    }

    Result<> finish() {
        end_document();
        return is_results_ ? Result<>() : not_results();
    }

    qint64 line() const { return lines_before_ + xml_.lineNumber(); }

private:
    void end_document() {
        intake_.cut_short = intake_.cut_short || depth_ > 0;
        lines_before_ = line() - 1;
        intake_.nesting.begin_file();
        xml_.clear();
        open_.clear();
        depth_ = sub_depth_ = 0;
        ended_ = in_failure_ = false;
    }

    Result<> text_after_end() const {
        return fault_at(
            line(),
            QObject::tr("the file goes on after </testResults>. Keep each run in a file of its own."));
    }

    Result<> read_tokens() {
        Result<> done;
        while (done) {
            switch (xml_.readNext()) {
            case QXmlStreamReader::StartElement:
                done = open_element();
                break;
            case QXmlStreamReader::EndElement:
                done = close_element();
                break;
            case QXmlStreamReader::Characters:
                if (in_failure_ && open_.back().failure.size() < 2000) {
                    open_.back().failure += xml_.text().left(2000).toUtf8().toStdString();
                }
                break;
            case QXmlStreamReader::DTD:
                return fault_at(line(), QObject::tr("JMeter's results have no DOCTYPE or entities. Remove "
                                                    "them, or choose the file that `jmeter -l FILE` wrote."));
            case QXmlStreamReader::EndDocument:
                ended_ = true;
                return {};
            case QXmlStreamReader::Invalid:
                return xml_.error() == QXmlStreamReader::PrematureEndOfDocumentError ? Result<>()
                       : !is_results_                                                ? not_results()
                       : depth_ == 0                                                 ? text_after_end()
                                     : fault_at(line(), QObject::tr("the XML is damaged. %1 Correct it, or "
                                                                    "cut the file off above that line.")
                                                            .arg(xml_.errorString()));
            default:
                break;
            }
        }
        return done;
    }

    /// A transaction's children are requests. A request's children are sub-samples, such as its redirects.
    bool is_sub_sample_of(const Fields& parent) const {
        if (kind_of(parent) != Kind::Unmarked) {
            return kind_of(parent) == Kind::Request;
        }
        return xml_.name() != u"httpSample" &&
               parent_label(xml_.attributes().value("lb").toString().toStdString()) == parent.label;
    }

    Result<> open_element() {
        if (++depth_ > limits::xml_depth) {
            return fault_at(line(),
                            QObject::tr("elements are nested more than %1 deep. Check that each is closed.")
                                .arg(limits::xml_depth));
        }
        if (depth_ == 1) {
            is_results_ = xml_.name() == u"testResults";
            return is_results_ ? Result<>() : not_results();
        }
        in_failure_ = xml_.name() == u"failureMessage" && sub_depth_ == 0 && !open_.empty() &&
                      open_.back().failure.empty();
        if (!is_sample(xml_.name())) {
            return {};
        }
        if (sub_depth_ > 0 || (!open_.empty() && is_sub_sample_of(open_.back().fields()))) {
            ++sub_depth_;
            ++intake_.sub_samples;
            return {};
        }
        if (!open_.empty()) {
            open_.back().holds_requests = true;
        }
        OpenSample& sample =
            open_.emplace_back(OpenSample{.line = line(), .is_http = xml_.name() == u"httpSample"});
        for (const QXmlStreamAttribute& attribute : xml_.attributes()) {
            const QStringView name = attribute.qualifiedName();
            const auto known = std::ranges::find_if(
                field_names, [&](const FieldName& each) { return name == QLatin1String(each.attribute); });
            if (known != field_names.end()) {
                sample.attributes[known - field_names.begin()] =
                    attribute.value().left(2000).toUtf8().toStdString();
            }
        }
        return {};
    }

    Result<> close_element() {
        --depth_;
        in_failure_ = false;
        if (!is_sample(xml_.name())) {
            return {};
        }
        if (sub_depth_ > 0) {
            --sub_depth_;
            return {};
        }
        Fields fields = open_.back().fields();
        if (open_.size() > 1) {
            // JMeter may fill these in for the outermost sample alone.
            const Fields outermost = open_.front().fields();
            for (const auto field : {&Fields::thread, &Fields::host, &Fields::all_threads}) {
                fields.*field = outermost.*field;
            }
        }
        Result<> taken;
        if (open_.back().holds_requests && kind_of(fields) == Kind::Unmarked) {
            intake_.leave_out_cut_transaction(fields);
        } else {
            taken = intake_.take(fields, open_.back().line);
        }
        open_.pop_back();
        return taken;
    }

    Intake& intake_;
    QXmlStreamReader xml_;
    std::vector<OpenSample> open_;
    int depth_ = 0;
    int sub_depth_ = 0;
    qint64 lines_before_ = 0;
    bool in_failure_ = false;
    bool is_results_ = false;
    bool ended_ = false;
};

} // namespace

Result<> read_xml(TextSource& source, Intake& intake) {
    ElementReader elements(intake);
    QByteArray pending;
    while (!source.piece().isEmpty()) {
        const qsizetype last_tag_end = source.piece().lastIndexOf('>');
        const qsizetype whole = last_tag_end < 0 ? 0 : pending.size() + last_tag_end + 1;
        pending += source.piece();
        if (auto done = elements.feed(QByteArrayView(pending).first(whole)).and_then([&] {
                return source.advance();
            });
            !done) {
            return done;
        }
        if (pending.remove(0, whole).size() > limits::row_bytes) {
            return fault_at(
                elements.line(),
                QObject::tr(
                    "this text is longer than %1 MB. Have JMeter save the results without response data.")
                    .arg(limits::row_bytes >> 20));
        }
    }
    return elements.finish();
}

} // namespace kneepoint::jtl
