#include "core/cluster/agent_notes.h"

#include <QObject>

namespace kneepoint::cluster {
namespace {

QString listed_names(const QStringList& names) {
    constexpr int most_named = 5;
    return names.size() <= most_named
               ? names.join(", ")
               : QObject::tr("%1 and %2 more")
                     .arg(names.mid(0, most_named).join(", "), QString::number(names.size() - most_named));
}

} // namespace

QStringList merged_notes(const std::deque<AgentAccount>& accounts) {
    QStringList vanished;
    QStringList sentences;
    QHash<QString, QStringList> authors;
    for (const AgentAccount& account : accounts) {
        if (account.has_vanished()) {
            vanished << account.record().name;
        }
        QStringList own = account.notes();
        own.removeDuplicates();
        for (const QString& sentence : own) {
            if (!authors.contains(sentence)) {
                sentences << sentence;
            }
            authors[sentence] << account.record().name;
        }
    }
    QStringList notes;
    if (!vanished.isEmpty()) {
        notes << QObject::tr(
                     "The last results of %1 never arrived, so the server may have had more requests than "
                     "count as sent, and some that count as dropped.")
                     .arg(listed_names(vanished));
    }
    constexpr int most_sentences = 50;
    for (const QString& sentence : sentences.mid(0, most_sentences)) {
        const QStringList& names = authors[sentence];
        notes << (names.size() == std::ssize(accounts) ? sentence : listed_names(names) + ": " + sentence);
    }
    if (sentences.size() > most_sentences) {
        notes << QObject::tr("The agents made %1 more notes.").arg(sentences.size() - most_sentences);
    }
    return notes;
}

} // namespace kneepoint::cluster
