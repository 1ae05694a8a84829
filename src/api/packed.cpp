#include "api/crd/status.h"
#include "base/packing.h"

template class na::Packed<na::api::Status>;
