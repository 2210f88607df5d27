#include "core/import/jmx/jmx_modules.h"

#include "core/base/files.h"
#include "core/import/import_limits.h"

#include <QObject>

#include <map>

namespace kneepoint::jmx {
namespace {

qint64 size_of(const Property& property) {
    qint64 size = 8 + property.text.size() / 8;
    for (const Property& item : property.items) {
        size += size_of(item);
    }
    return size;
}

class ModuleLinker {
public:
    ModuleLinker(const QDir& folder, Report& report) : folder_(folder), report_(report) {}

    /// `plan` is the root of the file that has the element.
    Element copy_of(const Element& element, const Element& plan) {
        Element copy{element.type, element.name, element.line, element.role, element.properties};
        if (std::ranges::count(open_, &element) > 0 || std::ssize(open_) > import_limits::xml_depth) {
            report_.refuse(element,
                           QObject::tr("It runs itself, or is more than %1 deep in modules. Change the "
                                       "Module or Include Controller that leads to it.")
                               .arg(import_limits::xml_depth));
        }
        if (!report_.spend(256 + size_of(element.properties))) {
            return copy;
        }
        open_.push_back(&element);
        if (element.type == "ModuleController") {
            add_module(element, plan, copy);
        } else if (element.type == "IncludeController") {
            add_included(element, copy);
        }
        add_children(element, plan, copy);
        open_.pop_back();
        return copy;
    }

private:
    void add_children(const Element& parent, const Element& plan, Element& copy) {
        for (const Element& child : parent.children) {
            if (child.role != Role::Fragment) {
                copy.children.push_back(copy_of(child, plan));
            }
        }
    }

    /// Of several elements at the path, JMeter takes the last.
    const Element* element_at(const Element& from, const std::vector<Property>& path, std::size_t level) {
        if (level >= path.size()) {
            return &from;
        }
        const Element* found = nullptr;
        for (const auto* list : {&from.disabled, &from.children}) {
            for (const Element& child : *list) {
                if (report_.spend(1) && child.name == path[level].text.trimmed().left(200) &&
                    child.type != "ModuleController") {
                    const Element* below = element_at(child, path, level + 1);
                    found = below != nullptr ? below : found;
                }
            }
        }
        return found;
    }

    void add_module(const Element& module, const Element& plan, Element& copy) {
        // A path starts with the window's hidden root, and then the test plan or the WorkBench.
        const std::vector<Property>& path = module["ModuleController.node_path"].items;
        const Element* target = path.size() > 2 ? element_at(plan, path, 2) : nullptr;
        target = target != nullptr || path.size() < 3 ? target : element_at(plan, path, 1);
        if (target == nullptr) {
            report_.leave_out(
                module, QObject::tr("The controller that it names is not in the plan, so it is left out."));
            return;
        }
        copy.children.push_back(copy_of(*target, plan));
        if (target->role != Role::Controller) {
            copy.children.back().type = "GenericController";
            copy.children.back().role = Role::Controller;
        }
    }

    Result<Element> read_included(const QString& path) {
        return read_text_file(path, std::max<qint64>(0, import_limits::included_bytes - bytes_))
            .and_then([&](const QString& xml) {
                bytes_ += xml.size();
                return read_tree(xml.trimmed());
            });
    }

    void add_included(const Element& include, Element& copy) {
        const QString name = include["IncludeController.includepath"].text.trimmed().replace('\\', '/');
        QFileInfo file(folder_, name);
        // The plan's author often had the file in a folder that only their machine has.
        if (const QFileInfo beside(folder_, file.fileName()); !file.exists() && beside.isFile()) {
            report_.note(include,
                         QObject::tr("Its file is not where it says, so the one beside the plan is read."));
            file = beside;
        }
        const QString path = file.exists() ? file.canonicalFilePath() : file.absoluteFilePath();
        if (!files_.contains(path)) {
            files_.emplace(path, read_included(path));
        }
        const Result<Element>& plan = files_.at(path);
        if (!plan) {
            report_.leave_out(include, QObject::tr("It is left out. %1").arg(plan.error().message));
            return;
        }
        for (const auto* list : {&plan->children, &plan->disabled}) {
            if (const auto fragment = std::ranges::find(*list, Role::Fragment, &Element::role);
                fragment != list->end()) {
                add_children(*fragment, *plan, copy);
                return;
            }
        }
        report_.leave_out(include, QObject::tr("Its file has no Test Fragment, so it is left out."));
    }

    const QDir& folder_;
    Report& report_;
    /// The elements that are being copied, from the root down.
    Elements open_;
    std::map<QString, Result<Element>> files_;
    qint64 bytes_ = 0;
};

} // namespace

Element with_modules(const Element& plan, const QDir& folder, Report& report) {
    return ModuleLinker(folder, report).copy_of(plan, plan);
}

} // namespace kneepoint::jmx
