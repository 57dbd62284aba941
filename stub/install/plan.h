/* What is left to do, and showing it. */
#ifndef STUB_INSTALL_PLAN_H
#define STUB_INSTALL_PLAN_H

#include "stub/install/install.h"

MUST_CHECK bool plan_make(struct install *install, struct error *err);
bool plan_writes_files(const struct install *install);
void plan_show(const struct install *install);

#endif
