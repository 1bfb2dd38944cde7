package cloudpicklejx.copy;

import cloudpicklejx.io.IntList;

/**
 * Who refers to each object of a copy. Most copies never ask, so it is worked out on demand.
 *
 * <p>A "link" is one reference. They are numbered from 1, and those to one object form a chain.
 */
final class Holders {
  /** In place of a slot: the holder's hooks write the object. */
  static final int WRITTEN = -1;

  private final Twins table;
  private final IntList firstLinks = new IntList();
  private final IntList nextLinks = new IntList();
  private final IntList holders = new IntList();
  private final IntList slots = new IntList();
  private final IntList targets = new IntList();
  private int scanned = 1;

  Holders(Twins table) {
    this.table = table;
    add(0, 0, 0);
  }

  /** Adds the links of the objects that have been met since the last call. */
  void catchUp() {
    for (; scanned < table.end; scanned++) {
      Object holder = table.originals[scanned];
      Plan plan = table.plans[scanned];
      for (int slot = 0, count = plan.slotCount(holder); slot < count; slot++) {
        Object held = plan.get(holder, slot);
        int target = held instanceof String ? 0 : table.find(held);
        if (target != 0) {
          add(scanned, slot, target);
        }
      }
    }
  }

  void add(int holder, int slot, int target) {
    while (firstLinks.size() <= target) {
      firstLinks.add(0);
    }
    nextLinks.add(firstLinks.get(target));
    firstLinks.set(target, holders.size());
    holders.add(holder);
    slots.add(slot);
    targets.add(target);
  }

  int linkCount() {
    return holders.size();
  }

  /** 0 if there is none. */
  int firstLinkTo(int position) {
    return position < firstLinks.size() ? firstLinks.get(position) : 0;
  }

  int next(int link) {
    return nextLinks.get(link);
  }

  int holder(int link) {
    return holders.get(link);
  }

  int slot(int link) {
    return slots.get(link);
  }

  int target(int link) {
    return targets.get(link);
  }
}
