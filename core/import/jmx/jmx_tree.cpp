#include "core/import/jmx/jmx_tree.h"

#include "core/base/format.h"
#include "core/import/import_limits.h"

#include <QObject>
#include <QRegularExpression>
#include <QXmlStreamReader>

namespace kneepoint::jmx {
namespace {

Role role_of(const QString& type, QStringView editor) {
    const auto types = [](const char* pattern) {
        return QRegularExpression(QRegularExpression::anchoredPattern(pattern));
    };
    static const std::vector<std::pair<QRegularExpression, Role>> roles{
        {types("HTTPSampler(Proxy|2)?"), Role::HttpSampler},
        {types("(Constant|UniformRandom|GaussianRandom|PoissonRandom)Timer"), Role::Timer},
        {types("(Constant|Variable|Precise)ThroughputTimer"), Role::Pacer},
        {types("ConfigTestElement|(Header|Cookie|Auth|Cache|DNSCache)Manager|SampleTimeout|ResultAction"),
         Role::HttpConfig},
        {types("(Regex|Boundary|JSONPath|JMESPath|Html|XPath2?)Extractor|JSONPostProcessor"),
         Role::Extractor},
        {types("(Response|JSONPath|JMESPath|Duration|Size|XPath2?|MD5Hex)Assertion"), Role::Assertion},
        {types("(JSR223|BeanShell|BSF)(PreProcessor|PostProcessor|Assertion|Timer)"), Role::Script},
        {types("Arguments"), Role::Variables},
        {types("CSVDataSet|RandomCSVDataSetConfig|CounterConfig|RandomVariableConfig"), Role::Source},
        {types("UserParameters"), Role::UserParameters},
        {types(".*ThreadGroup"), Role::Group},
        {types("TestFragmentController"), Role::Fragment},
        {types(".*Controller|InterleaveControl|RunTime|ParallelSampler"), Role::Controller},
        {types(".*Sampler?|TestAction"), Role::OtherSampler},
        {types(".*(Collector|Listener)|Summariser|ResultSaver|DebugPostProcessor|(Proxy|HttpMirror)Control"),
         Role::Listener}};
    // The defaults of other protocols have the same class as HTTP's.
    if (type == "ConfigTestElement" && !editor.isEmpty() && !editor.endsWith(u"HttpDefaultsGui")) {
        return Role::Other;
    }
    const auto found =
        std::ranges::find_if(roles, [&](const auto& each) { return type.contains(each.first); });
    return found == roles.end() ? Role::Other : found->second;
}

class TreeReader {
public:
    explicit TreeReader(const QString& xml) : xml_(xml) {}

    Result<Element> read() {
        Element root;
        const bool is_plan = next_child(0) && xml_.name() == u"jmeterTestPlan";
        if (is_plan) {
            while (next_child(1)) {
                read_children(root, 2);
            }
        }
        if (xml_.hasError()) {
            const QString why =
                xml_.error() == QXmlStreamReader::CustomError
                    ? xml_.errorString()
                    : QObject::tr("This is not valid XML. %1 Save the plan from JMeter again.")
                          .arg(xml_.errorString());
            return bad_input(QObject::tr("Line %1: %2").arg(QString::number(xml_.lineNumber()), why));
        }
        if (!is_plan && xml_.name() == u"testResults") {
            return bad_input(
                QObject::tr("These are JMeter's results, not its plan. Open or analyze them instead."));
        }
        const auto plan = std::ranges::find(root.children, QString("TestPlan"), &Element::type);
        if (plan == root.children.end()) {
            return bad_input(QObject::tr(
                "This XML holds no enabled JMeter test plan. Choose the .jmx file that JMeter saved."));
        }
        if (const auto bench = std::ranges::find(root.children, QString("WorkBench"), &Element::type);
            bench != root.children.end()) {
            plan->disabled.push_back(std::move(*bench));
        }
        return std::move(*plan);
    }

private:
    /// False at the end of the current element. Text on the way goes to `text`.
    bool next_child(int depth, QString* text = nullptr) {
        while (!xml_.atEnd() && xml_.readNext() != QXmlStreamReader::EndElement) {
            if (xml_.isDTD()) {
                xml_.raiseError(QObject::tr("A JMeter plan has no DOCTYPE or entities. Remove them."));
            } else if (xml_.isCharacters() && text != nullptr) {
                *text += xml_.text();
            } else if (xml_.isStartElement()) {
                if (depth < import_limits::xml_depth && ++count_ <= import_limits::xml_elements) {
                    return true;
                }
                xml_.raiseError(
                    QObject::tr("The XML has more than %1 elements, or is more than %2 deep. Split the plan.")
                        .arg(format_count(import_limits::xml_elements),
                             format_count(import_limits::xml_depth)));
            }
        }
        return false;
    }

    Property read_property(int depth) {
        Property property;
        while (next_child(depth, &property.text)) {
            QString name = xml_.attributes().hasAttribute("name") ? xml_.attributes().value("name").toString()
                                                                  : xml_.name().toString();
            const bool is_number = xml_.name() == u"doubleProp" || xml_.name() == u"FloatProperty";
            Property item = read_property(depth + 1);
            if (is_number && item.has("name")) {
                name = item["name"].text;
                item = {item["value"].text};
            }
            item.name = name;
            property.places[name] = property.items.size();
            property.items.push_back(std::move(item));
        }
        if (!property.items.empty()) {
            property.text.clear();
        }
        return property;
    }

    /// Each element is followed by a `hashTree` of its children.
    void read_children(Element& parent, int depth) {
        Element unwanted;
        Element* last = &unwanted;
        while (next_child(depth)) {
            if (xml_.name() == u"hashTree") {
                read_children(*last, depth + 1);
                continue;
            }
            const QXmlStreamAttributes attributes = xml_.attributes();
            const QString type = xml_.name().toString().section('.', -1).left(80);
            Element element{type, attributes.value("testname").toString().trimmed().left(200),
                            xml_.lineNumber(), role_of(type, attributes.value("guiclass")),
                            read_property(depth + 1)};
            const bool is_enabled =
                attributes.value("enabled").trimmed().compare(u"false", Qt::CaseInsensitive) != 0 &&
                element["TestElement.enabled"].text != "false";
            last = &(is_enabled ? parent.children : parent.disabled).emplace_back(std::move(element));
        }
    }

    QXmlStreamReader xml_;
    int count_ = 0;
};

} // namespace

const Property& Property::operator[](const QString& key) const {
    static const Property none;
    const auto found = places.find(key);
    return found == places.end() ? none : items[*found];
}

Result<Element> read_tree(const QString& xml) {
    // Qt's parser compares each attribute of a tag with every other.
    static const QRegularExpression crowded_tag(
        R"(<[^\s<>]++(?:\s++[^\s=<>]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')){51})");
    if (xml.contains(crowded_tag)) {
        return bad_input(QObject::tr(
            "An XML element has more than 50 attributes. Choose the .jmx file that JMeter saved."));
    }
    return TreeReader(xml).read();
}

} // namespace kneepoint::jmx
