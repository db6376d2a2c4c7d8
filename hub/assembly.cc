#include "hub/assembly.h"

#include "hub/placement/dispatch.h"

namespace berth::hub {

Assembly::Assembly(kube::Client& client, Monitor& monitor, bool beside_ocm)
    : client(client),
      monitor(monitor),
      beside_ocm(beside_ocm),
      caches(client),
      view(Keep<FleetView>(caches)),
      dispatch(Add<Dispatch>(client, caches, view)) {}

}  // namespace berth::hub
