#include "core/import/jmx/jmx_extractors.h"

#include "core/import/jmx/jmx_json_paths.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

class ExtractorReader {
public:
    ExtractorReader(const Element& element, Values& values, Request& request)
        : element_(element), values_(values), request_(request) {}

    void read() {
        const QString& type = element_.type;
        if (const QString subject = subject_variable(element_); !subject.isEmpty()) {
            if (!values_.is_given(subject)) {
                // A plan searches only values that a step gives.
                leave_out(QObject::tr("No step gives the variable that it searches."));
                return;
            }
            base_.source = values_.variable(element_, subject).placeholder;
        }
        if (!searches_redirects()) {
            note_lost_sub_samples(element_, request_, values_.report());
        }
        if (element_["Sample.scope"].text == "children" && !searches_redirects()) {
            leave_out(QObject::tr("It looks only at sub-samples."));
        } else if (type == "RegexExtractor" || type == "BoundaryExtractor") {
            read_pattern();
        } else if (type == "JSONPostProcessor") {
            read_json_paths();
        } else if (type == "JSONPathExtractor") {
            read_plugin_json();
        } else if (type == "JMESPathExtractor") {
            read_jmes();
        } else {
            read_markup();
        }
    }

private:
    /// The settings that every kind has, as they are written.
    struct Wanted {
        QString name;
        QString match;
        QString fallback;
        /// With no default, the variable keeps its value.
        bool may_keep = false;
    };

    using Kind = Extractor::Kind;
    using Match = Extractor::Match;

    const QString& own(const QString& key) const { return element_[element_.type + '.' + key].text; }
    void leave_out(const QString& why) {
        values_.report().leave_out(element_, QObject::tr("It is left out. %1").arg(why));
    }

    Wanted usual(const char* match_key) {
        return {own("refname"), own(match_key), own("default"), own("default_empty_value") != "true"};
    }

    std::optional<QString> expression_in(const QString& raw) {
        auto text = values_.plain(element_, raw);
        if (!text) {
            leave_out(QObject::tr("Its expression holds a value that is found during the run."));
        }
        return text;
    }

    /// `base_` with the name, the match and the default. Nothing if it is left out.
    std::optional<Extractor> prepared(const Wanted& wanted) {
        const auto name = values_.plain(element_, wanted.name);
        const auto number = values_.number(element_, wanted.match, 0);
        const bool is_own_default = wanted.fallback.trimmed() == "${" + wanted.name.trimmed() + '}';
        const auto fallback = is_own_default ? "" : values_.plain(element_, wanted.fallback);
        if (!name || !number || !fallback) {
            leave_out(QObject::tr("Its name, its match number or its default is found during the run."));
            return std::nullopt;
        }
        Extractor extractor = base_;
        extractor.name = variable_name(*name);
        if (const auto checked = check_extractor(extractor); !checked) {
            leave_out(checked.error().message);
            return std::nullopt;
        }
        extractor.keeps_old = is_own_default || (wanted.may_keep && fallback->isEmpty());
        extractor.fallback = extractor.keeps_old ? std::nullopt : std::optional<Value>(*fallback);
        if (*number < 0) {
            extractor.match = Match::All;
        } else if (*number < 1 && (extractor.kind != Kind::Json || !is_definite(extractor.expression))) {
            extractor.match = Match::Random;
        } else if (*number >= 2) {
            extractor.match = Match::Numbered;
            extractor.number = static_cast<int>(std::min(*number, 1e9));
        }
        return extractor;
    }

    void add_list(Extractor extractor, const QString& name) {
        extractor.name = values_.give(list_name(name));
        extractor.match = Match::All;
        extractor.number = 0;
        extractor.keeps_old = false;
        extractor.fallback = Value::List();
        request_.extract.push_back(extractor);
    }

    void assign_count(const QString& name) {
        values_.assign(name + "_matchNr",
                       script_term(variable_term(list_name(name)).script + ".length", Term::Type::Number));
    }

    void add(const Extractor& extractor) {
        if (extractor.match == Match::All) {
            add_list(extractor, extractor.name);
            if (extractor.fallback && values_.offer(extractor.name)) {
                values_.assign(extractor.name, text_term(extractor.fallback->text()));
            }
            // Where another extractor sets the count, it is a variable of its own.
            if (values_.is_given(extractor.name + "_matchNr") &&
                values_.is_used(extractor.name + "_matchNr")) {
                assign_count(extractor.name);
            }
            return;
        }
        const bool is_used = values_.offer(extractor.name);
        request_.extract.push_back(extractor);
        if (extractor.kind != Kind::Regex && values_.offer(extractor.name + "_matchNr")) {
            add_list(extractor, extractor.name);
            assign_count(extractor.name);
        }
        if (extractor.kind == Kind::Json && extractor.fallback && is_used) {
            // In JMeter, null gives the default.
            request_.extract.push_back({.name = extractor.name,
                                        .kind = Kind::Regex,
                                        .expression = R"(\A()null\z)",
                                        .keeps_old = true,
                                        .format = extractor.fallback->text().replace("$", "$$"),
                                        .source = extractor.name});
        }
    }

    void add(const Wanted& wanted) {
        if (const auto extractor = prepared(wanted)) {
            add(*extractor);
        }
    }

    /// Whether it searches the URLs or the headers of sub-samples, which those of redirects are.
    bool searches_redirects() const {
        return QStringList{"all", "children"}.contains(element_["Sample.scope"].text) &&
               QStringList{"true", "url"}.contains(own("useHeaders").toLower());
    }

    /// Returns false for a field that cannot be searched.
    bool choose_field() {
        const QString field = own("useHeaders").toLower();
        if (!base_.source.isEmpty() || field.isEmpty() || field == "false") {
            return true;
        }
        if (field == "true") {
            base_.header = all_headers;
        } else if (field == "code" || field == "message") {
            base_.source = values_.give("response_" + field);
            request_.extract.push_back(
                {.name = base_.source,
                 .kind = Kind::Regex,
                 .expression = field == "code" ? R"(\A\S+ (\d+))" : R"(\A\S+ \d+ (.*))",
                 .fallback = "",
                 .header = all_headers});
        } else if (field == "url" || field == "request_headers") {
            base_.source = field == "url" ? "request.url" : "request.headers";
        } else if (field == "unescaped") {
            values_.report().unsupported(
                element_, QObject::tr("It searches the body as it is, with its HTML entities."));
        } else {
            leave_out(QObject::tr("The text of a document, such as a PDF, cannot be searched."));
            return false;
        }
        return true;
    }

    /// JMeter's `$1$` as `${1}`.
    static QString format_of(const QString& shape) {
        static const QRegularExpression special(R"(\$(\d+)\$|\$)");
        QString format;
        qsizetype copied = 0;
        for (const auto& match : special.globalMatch(shape)) {
            format += shape.mid(copied, match.capturedStart() - copied) +
                      (!match.hasCaptured(1)          ? "$$"
                       : match.capturedLength(1) == 1 ? '$' + match.captured(1)
                                                      : "${" + match.captured(1) + '}');
            copied = match.capturedEnd();
        }
        return format + shape.mid(copied);
    }

    void read_pattern() {
        base_.kind = Kind::Regex;
        const bool is_regex = element_.type == "RegexExtractor";
        if (!values_.plain(element_,
                           own("regex") + own("lboundary") + own("rboundary") + own("match_number")) &&
            read_changing_pattern()) {
            return;
        }
        const auto first = expression_in(own(is_regex ? "regex" : "lboundary"));
        const auto second = expression_in(own(is_regex ? "template" : "rboundary"));
        if (!first || !second || !choose_field()) {
            return;
        }
        base_.expression =
            is_regex ? *first
                     : (first->isEmpty() ? "(?s)\\A" : "(?s)" + QRegularExpression::escape(*first)) +
                           (second->isEmpty() ? "(.*)" : "(.*?)" + QRegularExpression::escape(*second));
        // An empty template gives empty text, as a group that is not there does.
        base_.format = !is_regex || *second == "$1$" ? QString()
                       : second->isEmpty()           ? "${99}"
                                                     : format_of(*second);
        if (const auto extractor = prepared(usual("match_number"))) {
            searches_redirects() ? add_with_redirects(*extractor) : add_with_groups(*extractor);
        }
    }

    /// With the main sample too, JMeter searches that first. It is the last response.
    void add_with_redirects(Extractor on_last) {
        Extractor on_redirects = on_last;
        on_redirects.source = on_last.header.isEmpty() ? "redirects.url" : "redirects.headers";
        on_redirects.header.clear();
        if (element_["Sample.scope"].text == "children") {
            add_with_groups(on_redirects);
            return;
        }
        if (on_last.match != Match::First && on_last.match != Match::Random) {
            values_.report().unsupported(
                element_,
                QObject::tr("It counts only the matches in the last response, and none in a redirect."));
        } else {
            add_with_groups(on_redirects);
            on_last.keeps_old = true;
        }
        add_with_groups(on_last);
    }

    /// Also gives name_g1 and the like, where the plan uses them.
    void add_with_groups(Extractor extractor) {
        const QString name = extractor.name;
        const bool is_list = extractor.match == Match::All;
        std::vector<int> groups;
        for (int group = 0; group <= std::min(9, QRegularExpression(extractor.expression).captureCount());
             ++group) {
            if (const QString each = name + "_g" + QString::number(group);
                values_.offer(is_list ? list_name(each) : each)) {
                groups.push_back(group);
            }
        }
        const auto add_group = [&](int group) {
            Extractor part = extractor;
            part.name = name + "_g" + QString::number(group);
            part.format = '$' + QString::number(group);
            part.keeps_old = extractor.keeps_old && extractor.fallback.has_value();
            part.fallback = is_list ? std::nullopt : std::optional<Value>("${" + part.name + '}');
            add(part);
        };
        if (extractor.match == Match::Random && !groups.empty()) {
            // All groups must come from one match, so the others search that match.
            add_group(0);
            request_.extract.back().fallback = "";
            std::erase(groups, 0);
            extractor.source = name + "_g0";
            extractor.header.clear();
            extractor.match = Match::First;
        }
        std::ranges::for_each(groups, add_group);
        add(extractor);
    }

    QString searched_text() const {
        return base_.source.isEmpty() ? "response.body" : js_text(variable_term(base_.source));
    }

    /// An extractor's own expression is fixed, so one that holds a value of the run needs a script. `all` is
    /// JavaScript for the list of its matches.
    void assign_match(const Wanted& wanted, const QString& all) {
        const QString name = wanted.name.trimmed();
        const Term number = values_.term(element_, wanted.match.trimmed());
        if (number_in(number).value_or(0) < 0) {
            values_.assign(list_name(name), script_term(all, Term::Type::Any));
            return;
        }
        const Term fallback = wanted.may_keep && wanted.fallback.isEmpty()
                                  ? values_.variable(element_, name)
                                  : values_.term(element_, wanted.fallback);
        const QString index = number.value && number_in(number).value_or(0) < 1 ? "random(0, all.length - 1)"
                                                                                : js_number(number) + " - 1";
        values_.assign(name,
                       script_term("(all => all[" + index + "] ?? " + js_text(fallback) + ")(" + all + ')',
                                   Term::Type::Any));
    }

    /// Returns false unless it searches the body or a variable, and its template is one group.
    bool read_changing_pattern() {
        static const QRegularExpression one_group(R"(\A\$(\d)\$\z)");
        const auto text = [&](const char* key) { return js_text(values_.term(element_, own(key))); };
        const auto group = one_group.match(own("template").trimmed());
        if (!QStringList{"", "false"}.contains(own("useHeaders"))) {
            return false;
        }
        if (element_.type == "BoundaryExtractor") {
            assign_match(
                usual("match_number"),
                QString(
                    R"(((all, end) => all.filter(each => each.includes(end)).map(each => end ? each.split(end)[0] : each))(%1.split(%2).slice(1), %3))")
                    .arg(searched_text(), text("lboundary"), text("rboundary")));
            return true;
        }
        if (group.hasMatch() && !own("regex").contains("(?")) {
            assign_match(usual("match_number"), QString("%1.matchAll(new RegExp(%2)).map(each => each[%3])")
                                                    .arg(searched_text(), text("regex"), group.captured(1)));
            return true;
        }
        return false;
    }

    void read_json_paths() {
        const auto list = [&](const char* key) { return own(key).split(';'); };
        const QStringList names = list("referenceNames");
        const QStringList paths = list("jsonPathExprs");
        const QStringList matches = list("match_numbers");
        const QStringList fallbacks = list("defaultValues");
        values_.report().spend(paths.size() + matches.size() + fallbacks.size());
        for (qsizetype i = 0; i < names.size() && !values_.report().fault(); ++i) {
            const bool changes = !values_.plain(element_, paths.value(i) + matches.value(i));
            if (const auto all =
                    changes ? js_json_path(values_.terms(element_, paths.value(i).trimmed()), searched_text())
                            : std::nullopt) {
                assign_match({names[i], matches.value(i), fallbacks.value(i)}, *all);
            } else if (const auto path = expression_in(paths.value(i))) {
                base_.expression = standard_json_path(*path);
                add({names[i], matches.value(i), fallbacks.value(i)});
            }
        }
    }

    /// For a path that may find several values, the plugin gives them all.
    void read_plugin_json() {
        const auto path = expression_in(element_["JSONPATH"].text);
        base_.expression = standard_json_path(path.value_or(""));
        if (auto extractor =
                path ? prepared({element_["VAR"].text, "1", element_["DEFAULT"].text}) : std::nullopt) {
            if (!is_definite(base_.expression)) {
                add_list(*extractor, extractor->name);
                extractor->match = Match::All;
            }
            values_.give(extractor->name);
            request_.extract.push_back(*extractor);
        }
    }

    void read_jmes() {
        const auto own_text = [&](const char* key) { return element_[QString("JMESExtractor.") + key].text; };
        const auto path = json_path_from_jmes(values_.plain(element_, own_text("jmesPathExpr")).value_or(""));
        if (!path) {
            leave_out(QObject::tr(
                "Only a JMESPath of names, indexes, projections and simple filters is carried over."));
            return;
        }
        base_.expression = *path;
        add({own_text("referenceName"), own_text("matchNumber"), own_text("defaultValue")});
    }

    void read_markup() {
        const bool is_css = element_.type == "HtmlExtractor";
        // JMeter spells the second kind in two ways.
        const QString prefix = element_.type == "XPath2Extractor" ? "XPathExtractor2." : element_.type + '.';
        const auto setting = [&](const char* key) { return element_[prefix + key].text; };
        const auto expression = expression_in(setting(is_css ? "expr" : "xpathQuery"));
        const auto attribute = expression_in(setting("attribute"));
        if (!expression || !attribute) {
            return;
        }
        if (setting("fragment") == "true") {
            values_.report().unsupported(element_,
                                         QObject::tr("It gives an element's text, and not its markup."));
        }
        base_.kind = is_css ? Kind::Css : Kind::XPath;
        base_.expression = without_prefixes(expression->trimmed(), setting("namespaces"));
        base_.attribute = attribute->trimmed();
        if (is_css) {
            add(usual("match_number"));
            return;
        }
        // XPath gives name_1 and so on too, and the first of all matches as the name itself.
        const QString match = setting("matchNumber").trimmed();
        const bool is_all = match.startsWith('-') || (match.isEmpty() && element_.type == "XPathExtractor");
        if (const auto extractor = prepared({setting("refname"), is_all ? "1" : match, setting("default")})) {
            add(*extractor);
            if (is_all && values_.offer(list_name(extractor->name))) {
                add_list(*extractor, extractor->name);
            }
        }
    }

    const Element& element_;
    Values& values_;
    Request& request_;
    /// What to search, and how.
    Extractor base_;
};

} // namespace

QString without_prefixes(QString xpath, const QString& namespaces) {
    static const QRegularExpression declaration(R"(^\s*([\w.-]+)\s*=\s*([^\s'\\]+))",
                                                QRegularExpression::MultilineOption);
    for (const auto& match : declaration.globalMatch(namespaces.left(2000))) {
        const QRegularExpression name(R"((?:'[^']*'|"[^"]*")(*SKIP)(*FAIL)|(?<![\w.-]))" +
                                      QRegularExpression::escape(match.captured(1)) + R"(:([\w.-]+))");
        xpath.replace(name, R"(*[local-name()='\1' and namespace-uri()=')" + match.captured(2) + "']");
    }
    return xpath;
}

void note_lost_sub_samples(const Element& element, const Request& request, Report& report) {
    if (element["Sample.scope"].text == "all" && (request.follow_redirects == true || request.resources)) {
        report.note(element,
                    QObject::tr("It sees only the last response, and no redirect or embedded resource."));
    }
}

QString subject_variable(const Element& element) {
    if (element["SUBJECT"].text == "VAR") {
        return element["VARIABLE"].text.trimmed();
    }
    return element["Sample.scope"].text == "variable" ? element["Scope.variable"].text.trimmed() : QString();
}

void add_extractor(const Element& element, Values& values, Request& request) {

    ExtractorReader(element, values, request).read();
}

} // namespace kneepoint::jmx
