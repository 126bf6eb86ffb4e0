// wolfgate for C++17: handles that release themselves, and exceptions in place of statuses.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// wolfgate.h is the reference. For a call that has no method here, pass get() and check() the status.
#ifndef WOLFGATE_HPP
#define WOLFGATE_HPP

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "wolfgate.h"

namespace wolfgate {

class error : public std::runtime_error {
public:
    explicit error(wolfgate_status status) : std::runtime_error(wolfgate_last_error()), status_(status) {}
    wolfgate_status status() const noexcept { return status_; }

private:
    wolfgate_status status_;
};

inline void check(wolfgate_status status) {
    if (status != WOLFGATE_OK) throw error(status);
}

namespace detail {

template <auto Release> struct releaser {
    template <class T> void operator()(T *handle) const noexcept { Release(handle); }
};

// Owns what a function gives through its last parameter.
template <class T, auto Release> class handle {
public:
    template <class Function, class... Arguments> explicit handle(Function *make, Arguments... arguments) {
        T *made = nullptr;
        check(make(arguments..., &made));
        owned_.reset(made);
    }
    T *get() const noexcept { return owned_.get(); }

private:
    std::unique_ptr<T, releaser<Release>> owned_;
};

// Returns the struct that a function fills through its last parameter.
template <class T, class Function, class... Arguments> T filled(Function fill, Arguments... arguments) {
    T value{};
    value.size = sizeof value;
    check(fill(arguments..., &value));
    return value;
}

// C would stop at a NUL, and so take one id for another.
inline const char *c_str(const std::string &text) {
    if (text.find('\0') != std::string::npos) throw std::invalid_argument("wolfgate: a string holds a NUL");
    return text.c_str();
}

}  // namespace detail

using text = detail::handle<wolfgate_text, wolfgate_text_free>;

class policy : public detail::handle<wolfgate_policy, wolfgate_policy_free> {
public:
    policy(wolfgate_rule rule, double value) : handle(wolfgate_policy_new, rule, value) {}

    policy &tries(uint32_t tries) { return set(wolfgate_policy_set_tries, tries); }
    policy &legacy_threshold(double threshold) { return set(wolfgate_policy_set_legacy_threshold, threshold); }
    policy &min_valid_share(double share) { return set(wolfgate_policy_set_min_valid_share, share); }
    policy &min_overlap(uint32_t bits) { return set(wolfgate_policy_set_min_overlap, bits); }
    policy &score_range(double least, double most) { return set(wolfgate_policy_set_score_range, least, most); }

private:
    template <class Setter, class... Values> policy &set(Setter setter, Values... values) {
        check(setter(get(), values...));
        return *this;
    }
};

// A policy to use, or by default the default one.
struct policy_ref {
    policy_ref() = default;
    policy_ref(const policy &chosen) : pointer(chosen.get()) {}
    const wolfgate_policy *pointer = nullptr;
};

class results : public detail::handle<wolfgate_results, wolfgate_results_free> {
public:
    using handle::handle;

    // Its candidates last as long as these results.
    wolfgate_identification at(size_t probe) const & {
        return detail::filled<wolfgate_identification>(wolfgate_results_get, get(), probe);
    }
    wolfgate_identification at(size_t probe) const && = delete;
};

class database : public detail::handle<wolfgate_db, wolfgate_db_close> {
public:
    static database create(const std::string &path, const wolfgate_geometry &geometry) {
        return database(wolfgate_db_create, detail::c_str(path), &geometry);
    }
    static database in_memory(const wolfgate_geometry &geometry) {
        return database(wolfgate_db_create, nullptr, &geometry);
    }
    static database open(const std::string &path, uint32_t flags = 0) {
        return database(wolfgate_db_open, detail::c_str(path), flags);
    }

    void enroll(const std::string &subject, const wolfgate_template &item, uint32_t flags = 0) {
        check(wolfgate_db_enroll(get(), detail::c_str(subject), &item, flags));
    }
    void remove(const std::string &subject) { check(wolfgate_db_remove(get(), detail::c_str(subject))); }
    void backup(const std::string &path) const { check(wolfgate_db_backup(get(), detail::c_str(path))); }

    wolfgate_info info(policy_ref policy = {}) const {
        return detail::filled<wolfgate_info>(wolfgate_db_info, get(), policy.pointer);
    }
    std::vector<std::string> subjects(uint32_t flags = 0) const {
        const detail::handle<wolfgate_subjects, wolfgate_subjects_free> list(wolfgate_db_list, get(), flags);
        std::vector<std::string> ids;
        while (const char *id = wolfgate_subjects_get(list.get(), ids.size())) ids.emplace_back(id);
        return ids;
    }

    [[nodiscard]] wolfgate_decision verify(const std::string &subject, const wolfgate_template &probe,
                                           policy_ref policy = {}) const {
        return detail::filled<wolfgate_decision>(wolfgate_verify, get(), policy.pointer, detail::c_str(subject), &probe);
    }
    [[nodiscard]] results identify(const std::vector<wolfgate_template> &probes,
                                   const wolfgate_search *search = nullptr) const {
        return results(wolfgate_identify, get(), search, probes.data(), probes.size());
    }

private:
    template <class Function, class... Arguments>
    explicit database(Function *make, Arguments... arguments) : handle(make, arguments...) {}
};

class attempt_log : public detail::handle<wolfgate_log, wolfgate_log_close> {
public:
    explicit attempt_log(const std::string &path) : handle(wolfgate_log_open, detail::c_str(path)) {}

    void record(const wolfgate_attempt &attempt) { check(wolfgate_log_record(get(), &attempt)); }
    std::string report(const wolfgate_report_options *options = nullptr) const {
        return wolfgate_text_chars(text(wolfgate_log_report, get(), options).get());
    }
};

[[nodiscard]] inline wolfgate_decision verify_scores(double claimed, const std::vector<double> &cohort,
                                                     wolfgate_order order, policy_ref policy = {}) {
    return detail::filled<wolfgate_decision>(wolfgate_verify_scores, policy.pointer, claimed, cohort.data(),
                                             cohort.size(), order);
}

}  // namespace wolfgate

#endif
