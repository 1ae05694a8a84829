#include "base/packing.h"
#include "model/workload.h"

template class na::Packed<na::model::Pod>;
template class na::Packed<na::model::Workload>;
template class na::Packed<na::model::WorkloadName>;
