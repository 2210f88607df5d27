#include "core/markup/html_parser.h"

#include "core/markup/html_tokenizer.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <libxml/HTMLtree.h>

namespace kneepoint {
namespace {

/// The classes of elements in the HTML standard's section on tree construction.
enum HtmlTrait : unsigned {
    IsVoid = 1U << 0U,
    HoldsRawText = 1U << 1U,
    BelongsInHead = 1U << 2U,
    ClosesParagraph = 1U << 3U,
    BoundsScope = 1U << 4U,
    IsTablePart = 1U << 5U,
    BoundsTable = 1U << 6U,
    IsHeading = 1U << 7U,
    BoundsListItem = 1U << 8U,
    IsList = 1U << 9U,
    IsForeignRoot = 1U << 10U,
    IsFormatting = 1U << 11U,
};

unsigned html_traits(const std::string& name) {
    static const auto traits = [] {
        std::unordered_map<std::string, unsigned> table;
        const auto add = [&](unsigned trait, const QByteArray& names) {
            for (const QByteArray& each : names.split(' ')) {
                table[each.toStdString()] |= trait;
            }
        };
        add(IsVoid, "area base basefont bgsound br col embed frame hr img input keygen link meta param "
                    "source track wbr");
        add(HoldsRawText, "script style title textarea xmp iframe noembed noframes");
        add(BelongsInHead, "base basefont bgsound link meta title noscript noframes style script template");
        add(ClosesParagraph, "address div p dialog");
        add(ClosesParagraph | BoundsListItem,
            "article aside blockquote center details dir dl fieldset figcaption figure footer "
            "form header hgroup hr listing main menu nav pre search section summary table xmp li dd dt");
        add(ClosesParagraph | BoundsListItem | IsHeading, "h1 h2 h3 h4 h5 h6");
        add(ClosesParagraph | BoundsListItem | IsList, "ol ul");
        add(BoundsScope, "applet button caption table td th marquee object template foreignobject");
        add(IsTablePart, "table caption colgroup col thead tbody tfoot tr td th");
        add(BoundsTable, "table template");
        add(IsForeignRoot, "svg math");
        add(IsFormatting, "a b big code em font i nobr s small strike strong tt u");
        return table;
    }();
    const auto found = traits.find(name);
    return found != traits.end() ? found->second : 0;
}

class HtmlTreeBuilder {
public:
    HtmlTreeBuilder(xmlDoc* document, std::string_view html) : document_(document), tokens_(html) {
        xmlNode* root = xmlNewDocNode(document, nullptr, to_libxml("html"), nullptr);
        xmlDocSetRootElement(document, root);
        open_.push_back({root, "html", 0});
        open({.text = "head"});
    }

    void build() {
        using Kind = HtmlToken::Kind;
        for (HtmlToken token = tokens_.next(); token.kind != Kind::End; token = tokens_.next()) {
            if (token.kind == Kind::StartTag) {
                start_tag(token);
            } else if (token.kind == Kind::EndTag) {
                end_tag(token.text);
            } else if (token.kind == Kind::Comment) {
                append(xmlNewDocComment(document_, to_libxml(token.text.c_str())));
            } else if (!is_in_head() || token.text.find_first_not_of(" \t\n\f") != std::string::npos) {
                leave_head();
                reopen_formatting();
                text_ += token.text;
            } else if (open_[1].node->children != nullptr) {
                text_ += token.text;
            }
        }
        close_from(2);
        leave_head();
        flush_text();
    }

private:
    struct OpenElement {
        xmlNode* node;
        /// Empty for an element that is to end with the one inside it.
        std::string name;
        unsigned traits;
        /// For an element that bounds a scope: what `interrupted_` held when it was opened.
        std::vector<xmlNode*> interrupted_outside;
    };
    /// Deeper elements become siblings, as in browsers. This bounds every search of the open elements.
    static constexpr std::size_t max_depth = 256;

    bool is_in_head() const { return body_ == nullptr && open_.size() == 2; }

    void leave_head() {
        if (is_in_head()) {
            close_from(1);
            open({.text = "body"});
            body_ = open_.back().node;
        }
    }

    void flush_text() {
        if (!text_.empty()) {
            xmlAddChild(open_.back().node, xmlNewDocText(document_, to_libxml(text_.c_str())));
            text_.clear();
        }
    }

    void append(xmlNode* node) {
        flush_text();
        xmlAddChild(open_.back().node, node);
    }

    static void add_attributes(xmlNode* element, const HtmlToken& tag) {
        for (const auto& [name, value] : tag.attributes) {
            xmlNewProp(element, to_libxml(name.c_str()), to_libxml(value.c_str()));
        }
    }

    void open(const HtmlToken& tag) {
        close_from(max_depth);
        xmlNode* element = xmlNewDocNode(document_, nullptr, to_libxml(tag.text.c_str()), nullptr);
        add_attributes(element, tag);
        append(element);
        open_.push_back({element, tag.text, html_traits(tag.text)});
        if ((open_.back().traits & BoundsScope) != 0) {
            open_.back().interrupted_outside = std::exchange(interrupted_, {});
        }
    }

    /// Formatting goes on after the block that ended it, as in `<p><b>1<p>2`.
    void reopen_formatting() {
        constexpr qsizetype bytes_per_node = 128;
        while (!interrupted_.empty() && reopening_bytes_left_ > 0 && open_.size() < max_depth) {
            xmlNode* original = interrupted_.back();
            interrupted_.pop_back();
            reopening_bytes_left_ -= bytes_per_node;
            for (xmlAttr* each = original->properties; each != nullptr; each = each->next) {
                reopening_bytes_left_ -= bytes_per_node + xmlStrlen(each->name) +
                                         node_text(reinterpret_cast<xmlNode*>(each)).size();
            }
            constexpr int with_attributes_only = 2;
            xmlNode* copy = xmlDocCopyNode(original, document_, with_attributes_only);
            append(copy);
            open_.push_back({copy, from_libxml(copy->name), IsFormatting});
        }
    }

    /// Closes the open element at `depth` and all inside it. Zero stands for none.
    void close_from(std::size_t depth) {
        if (depth > 0 && depth < open_.size()) {
            flush_text();
            for (; open_.size() > depth; open_.pop_back()) {
                OpenElement& inner = open_.back();
                if ((inner.traits & BoundsScope) != 0) {
                    interrupted_ = std::move(inner.interrupted_outside);
                } else if ((inner.traits & IsFormatting) != 0 && !inner.name.empty() &&
                           open_.size() > depth + 1 && interrupted_.size() < max_depth) {
                    interrupted_.push_back(inner.node);
                }
            }
            while (open_.back().name.empty()) {
                open_.pop_back();
            }
        }
    }

    /// The depth of the innermost open element that is wanted, or zero if one with a trait in `bounds` is
    /// nearer.
    template <typename Predicate>
    std::size_t find_if(const Predicate& is_wanted, unsigned bounds) const {
        for (std::size_t depth = open_.size() - 1; depth > 1; --depth) {
            if (is_wanted(open_[depth])) {
                return depth;
            }
            if ((open_[depth].traits & bounds) != 0) {
                break;
            }
        }
        return 0;
    }

    std::size_t find(std::string_view name, unsigned bounds) const {
        return find_if([&](const OpenElement& each) { return each.name == name; }, bounds);
    }

    std::size_t find_among(std::string_view names, unsigned bounds) const {
        return find_if([&](const OpenElement& each) { return is_among(each.name, names); }, bounds);
    }

    std::size_t find_trait(unsigned trait, unsigned bounds) const {
        return find_if([&](const OpenElement& each) { return (each.traits & trait) != 0; }, bounds);
    }

    void start_tag(const HtmlToken& tag) {
        const std::string& name = tag.text;
        const unsigned traits = html_traits(name);
        if (name == "html" || name == "head" || name == "body") {
            describe_implied(tag);
            return;
        }
        if ((traits & BelongsInHead) == 0) {
            leave_head();
        }
        if ((traits & IsTablePart) != 0 && name != "table") {
            prepare_table_for(name);
        } else if (name == "form" && find("form", 0) != 0) {
            return;
        } else {
            close_before(name, traits);
            if ((traits & (ClosesParagraph | BelongsInHead | HoldsRawText)) == 0) {
                reopen_formatting();
            }
        }
        open(tag);
        if ((traits & IsVoid) != 0 || (tag.closes_itself && find_trait(IsForeignRoot, BoundsScope) != 0)) {
            close_from(open_.size() - 1);
        } else if ((traits & HoldsRawText) != 0) {
            text_ = tokens_.raw_text(name);
            if (name == "textarea" && text_.starts_with('\n')) {
                text_.erase(0, 1);
            }
        }
    }

    /// `html`, `head` and `body` exist with or without a tag, which only gives them attributes.
    void describe_implied(const HtmlToken& tag) {
        xmlNode* element = tag.text == "html" ? open_[0].node : xmlFirstElementChild(open_[0].node);
        if (tag.text == "body") {
            close_from(body_ == nullptr ? 2 : 0);
            leave_head();
            element = body_;
        }
        if (element->properties == nullptr) {
            add_attributes(element, tag);
        }
    }

    /// Closes the elements whose end tag the start of `name` implies.
    void close_before(const std::string& name, unsigned traits) {
        if (name == "li" || name == "dd" || name == "dt") {
            close_from(find_among(name == "li" ? " li " : " dd dt ", BoundsScope | BoundsListItem));
        } else if (name == "option" || name == "optgroup") {
            close_from(find("option", BoundsScope));
            close_from(name == "optgroup" ? find(name, BoundsScope) : 0);
        } else if (name == "a" || name == "button") {
            end_tag(name);
        } else if (name == "rt" || name == "rp") {
            close_from(is_among(open_.back().name, " rb rt rp ") ? open_.size() - 1 : 0);
        } else if (name == "table") {
            close_from(find(name, BoundsScope));
        }
        if ((traits & ClosesParagraph) != 0) {
            close_from(find("p", BoundsScope));
        }
        if ((traits & open_.back().traits & IsHeading) != 0) {
            close_from(open_.size() - 1);
        }
    }

    /// Makes the proper parent of a part of a table the innermost open element, implying it if need be.
    void prepare_table_for(std::string_view name) {
        const std::size_t table = find("table", BoundsTable);
        if (table == 0) {
            // The rows of a fragment are kept, though a browser would need a table to put them in.
            close_from(find_among(name == "tr" ? " tr " : " td th ", BoundsTable));
            return;
        }
        const auto enter = [&](std::string_view parents, const char* implied) {
            if (const std::size_t depth = find_among(parents, BoundsTable)) {
                close_from(depth + 1);
            } else {
                prepare_table_for(implied);
                open({.text = implied});
            }
        };
        if (name == "td" || name == "th") {
            enter(" tr ", "tr");
        } else if (name == "tr") {
            enter(" tbody thead tfoot ", "tbody");
        } else if (name == "col") {
            enter(" colgroup ", "colgroup");
        } else {
            close_from(table + 1);
        }
    }

    void end_tag(const std::string& name) {
        const unsigned traits = html_traits(name);
        if (name == "br" || (name == "p" && find(name, BoundsScope) == 0)) {
            start_tag({.text = name});
        }
        const auto ended = std::ranges::find(interrupted_, name,
                                             [](const xmlNode* each) { return from_libxml(each->name); });
        if (ended != interrupted_.end()) {
            interrupted_.erase(ended);
        } else if (name == "template") {
            close_from(find(name, 0));
        } else if ((traits & IsTablePart) != 0) {
            close_from(find(name, BoundsTable));
        } else if ((traits & IsHeading) != 0) {
            close_from(find_trait(IsHeading, BoundsScope));
        } else if (const std::size_t depth = find(name, name == "li" ? BoundsScope | IsList : BoundsScope)) {
            close_element(name, depth);
        }
    }

    /// The end tag of an inline element leaves a block inside it open. A formatting element then ends with
    /// that block, and any other ignores the tag.
    void close_element(const std::string& name, std::size_t depth) {
        if ((open_[depth].traits & (ClosesParagraph | BoundsScope)) != 0 ||
            find(name, ClosesParagraph) != 0 || is_among(name, " noscript select ")) {
            close_from(depth);
        } else if ((open_[depth].traits & IsFormatting) != 0) {
            open_[depth].name.clear();
        }
    }

    xmlDoc* document_;
    HtmlTokenizer tokens_;
    std::vector<OpenElement> open_;
    /// Formatting elements that were closed without their end tag, innermost first.
    std::vector<xmlNode*> interrupted_;
    /// Reopening copies elements, which could otherwise multiply a page's size.
    qsizetype reopening_bytes_left_ = 4'000'000;
    xmlNode* body_ = nullptr;
    /// Text for the innermost open element, gathered because libxml2 copies a text node to extend it.
    std::string text_;
};

} // namespace

std::shared_ptr<xmlDoc> parse_html(QByteArray utf8) {
    if (!utf8.isValidUtf8()) {
        utf8 = QString::fromUtf8(utf8).toUtf8();
    }
    utf8.replace("\r\n", "\n").replace('\r', '\n').replace('\0', "\xef\xbf\xbd");
    std::shared_ptr<xmlDoc> document(htmlNewDocNoDtD(nullptr, nullptr), xmlFreeDoc);
    HtmlTreeBuilder(document.get(), {utf8.constData(), static_cast<std::size_t>(utf8.size())}).build();
    return document;
}

} // namespace kneepoint
