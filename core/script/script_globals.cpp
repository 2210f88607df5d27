#include "core/script/script_host.h"

namespace kneepoint {

const char* const script_globals = R"js((function (global, host) {
    const define = (target, members) => Object.keys(members).forEach(name =>
        Object.defineProperty(target, name, {value: members[name], writable: true, configurable: true}));
    const getters = (target, members) => Object.keys(members).forEach(name =>
        Object.defineProperty(target, name, {get: members[name]}));
    // Signing or encoding the word "undefined" would go unnoticed.
    const text = value => {
        if (value === undefined || value === null) throw new TypeError("an argument is " + value);
        return String(value);
    };

    const parseRounding = JSON.parse;
    JSON.parse = (json, reviver) => {
        if (!/(^|[\[:,])\s*-?\d{16}/.test(json)) return parseRounding(json, reviver);
        parseRounding(json);
        return parseRounding(JSON.stringify(host.parse_json(json)), reviver);
    };
    Math.random = () => host.random();
    const PlainRegExp = RegExp;
    const CheckedRegExp = function (pattern, flags) {
        host.check_pattern(String(pattern));
        return new PlainRegExp(pattern, flags);
    };
    CheckedRegExp.prototype = PlainRegExp.prototype;

    const response = {json: () => JSON.parse(host.body())};
    getters(response, {
        status: () => host.status(),
        time_ms: () => host.time_ms(),
        body: () => host.body(),
        headers: () => new Proxy(host.headers(), {
            get: (all, name) => all[typeof name === "string" && !(name in all) ? name.toLowerCase() : name]})});

    const at = function (index) { return this[index < 0 ? this.length + index : index]; };
    define(Array.prototype, {
        at: at,
        flat: function (depth = 1) {
            return [].concat(...this.map(item => depth < 1 || !Array.isArray(item) ? [item] : item.flat(depth - 1)));
        },
        flatMap: function (change) { return this.map(change).flat(); }});
    define(String.prototype, {
        at: at,
        replaceAll: function (old, by) {
            return this.replace(old instanceof PlainRegExp
                ? old : new PlainRegExp(String(old).replace(/[^\w\s]/g, "\\$&"), "g"), by);
        },
        matchAll: function (pattern) {
            const copy = new PlainRegExp(pattern.source, pattern.flags.replace("g", "") + "g");
            const all = [];
            for (let match = copy.exec(this); match; match = copy.exec(this)) {
                all.push(match);
                copy.lastIndex += match[0] === "" ? 1 : 0;
            }
            return all;
        }});
    for (const name of ["match", "search"]) {
        const plain = String.prototype[name];
        define(String.prototype, {[name]: function (pattern) {
            return plain.call(this, typeof pattern === "string" ? CheckedRegExp(pattern) : pattern);
        }});
    }
    define(Object, {fromEntries: pairs => {
        const made = {};
        for (const pair of pairs) made[pair[0]] = pair[1];
        return made;
    }});

    getters(global, {vu: () => host.generate("vu"), user_number: () => host.generate("user_number")});
    define(global, {
        __loop: Object.seal({line: 0}),
        RegExp: CheckedRegExp,
        response: Object.freeze(response),
        console: Object.freeze({log: (...all) =>
            host.log(all.map(each => typeof each === "object" ? JSON.stringify(each) : String(each)).join(" "))}),
        fail: reason => {
            host.fail(reason === undefined ? "" : String(reason));
            throw new Error("fail");
        },
        generate: what => host.generate(text(what)),
        share: (name, value) => { host.share(text(name), value); return value; },
        shared: name => host.shared(text(name)),
        uuid: () => host.generate("uuid"),
        counter: (name = "") => host.generate("counter:" + name),
        random: (least, most) => least === undefined
            ? host.random() : Number(least) + Math.floor(host.random() * (most - least + 1)),
        btoa: value => host.recode(text(value), "latin1", "base64"),
        atob: value => host.recode(text(value), "base64", "latin1"),
        base64: value => host.recode(text(value), "utf8", "base64"),
        base64url: value => host.recode(text(value), "utf8", "base64url"),
        fromBase64: value => host.recode(text(value), "base64", "utf8"),
        hash: (algorithm, value, form = "hex") => host.digest(text(algorithm), null, "", text(value), form),
        hmac: (algorithm, key, value, form = "hex", keyForm = "utf8") =>
            host.digest(text(algorithm), text(key), keyForm, text(value), form)});
    // The VUs of a thread share its engine, so a global would carry one VU's state into another.
    [Math, JSON, global].forEach(each => Object.freeze(each));
}))js";

} // namespace kneepoint
