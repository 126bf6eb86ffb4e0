// The C++ wrapper: enrol, verify and identify. CMakeLists.txt builds it.
#include <iostream>
#include <wolfgate.hpp>

#include "example.h"

int main() {
    auto db = wolfgate::database::in_memory(EYE_GEOMETRY);
    eye seen;
    for (unsigned person = 0; person < 50; person++) db.enroll(id_of(person), capture(&seen, person, 0));

    wolfgate::policy visit(WOLFGATE_RULE_ADAPTIVE, 1e-4);
    visit.tries(3);
    const wolfgate_template probe = capture(&seen, 7, 1);
    for (const char *claim : {"person-7", "person-8"})
        std::cout << claim << ": " << (db.verify(claim, probe, visit).accepted ? "accepted" : "denied") << '\n';

    const wolfgate::results results = db.identify({probe});
    if (const auto found = results.at(0); found.accepted)
        std::cout << "identified as " << found.candidates[0].subject << " among " << db.subjects().size() << '\n';

    try {
        db.remove("nobody");
    } catch (const wolfgate::error &error) {
        std::cout << wolfgate_status_text(error.status()) << ": " << error.what() << '\n';
    }
}
