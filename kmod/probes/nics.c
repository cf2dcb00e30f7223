// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel does not mark which interrupts belong to a NIC. This file keeps a set of keys for each
 * network interface that is up and has a parent device, in any namespace:
 *
 * - The device, to which a message-signalled interrupt (MSI) points. A PCI function that only does
 *   storage has no interface, and so no key.
 * - The pointers that drivers pass to request_irq(). They tell the handlers of a shared line apart.
 * - The driver's module.
 *
 * Keys are only compared, so no reference is held. Interrupt numbers are not kept, because drivers
 * reallocate them without notice. The set is maintained for as long as this module is loaded: it is
 * then complete for a watch's first interrupt, and starting a watch never waits for the RTNL lock.
 */
#include <linux/hashtable.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/msi.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "probes/nics.h"

enum {
	KEY_NETDEV,
	KEY_PRIVATE,
	KEY_DEVICE,
	KEY_DRIVER_DATA,
	KEY_MODULE,
	NR_KEYS
};

/*
 * Thousands of interfaces can have the same driver or device. They share one key, because a lookup
 * for any other value in that bucket would have to walk past every copy.
 */
struct nic_key {
	struct hlist_node node;
	unsigned long value; /* never 0 */
	unsigned int users;
	struct rcu_head rcu;
};

struct nic {
	struct list_head list;
	const struct net_device *dev;
	struct nic_key *key[NR_KEYS]; /* NULL if the interface has no such key */
};

/* Writers hold nics_mutex. Hooks read the table with interrupts off, which is an RCU section. */
static DEFINE_MUTEX(nics_mutex);
static DEFINE_READ_MOSTLY_HASHTABLE(keys, 9);
static LIST_HEAD(nics);

static struct nic_key *find_key(unsigned long value)
{
	struct nic_key *key;

	hash_for_each_possible_rcu_notrace(keys, key, node,
					   value) if (key->value == value) return key;
	return NULL;
}

bool laws_is_nic_irq(unsigned int irq, const struct irqaction *action)
{
	const struct msi_desc *msi;
	struct irq_data *data;

	if (find_key((unsigned long)action->dev_id))
		return true;
	data = irq_get_irq_data(irq);
	msi = data ? irq_data_get_msi_desc(data) : NULL;
	return msi && find_key((unsigned long)msi->dev);
}

bool laws_is_nic_driver(u32 module_id)
{
	return find_key(module_id);
}

/*
 * Returns the device that raises an interface's interrupts. A virtio device or a subfunction uses
 * those of the device above it. A USB adapter does too, but shares them with disks and the like.
 */
static const struct device *interrupt_source(const struct device *parent)
{
	const struct device *above = parent->parent;

	if (!above || dev_is_pci(parent))
		return parent;
	if (dev_is_pci(above) && to_pci_dev(above)->class >> 16 == PCI_BASE_CLASS_NETWORK)
		return above;
	return parent->bus && !strcmp(parent->bus->name, "virtio") ? above : parent;
}

static u32 driver_module_id(const struct device *device)
{
	const struct device_driver *driver = READ_ONCE(device->driver);
	const struct module *module = driver ? driver->owner : NULL;

	return module ? laws_module_id(module->name, strlen(module->name)) : 0;
}

static struct nic_key *get_key(unsigned long value)
{
	struct nic_key *key = find_key(value);

	if (!key) {
		key = value ? kzalloc(sizeof(*key), GFP_KERNEL) : NULL;
		if (!key)
			return NULL;
		key->value = value;
		hash_add_rcu(keys, &key->node, value);
	}
	key->users++;
	return key;
}

static void put_key(struct nic_key *key)
{
	if (!key || --key->users)
		return;
	hash_del_rcu(&key->node);
	kfree_rcu(key, rcu);
}

/* Without memory, the NIC's interrupts are still recognised whenever they schedule NAPI. */
static void add_nic(const struct net_device *dev)
{
	const struct device *source = interrupt_source(dev->dev.parent);
	struct nic *nic = kzalloc(sizeof(*nic), GFP_KERNEL);

	if (!nic)
		return;
	nic->dev = dev;
	nic->key[KEY_NETDEV] = get_key((unsigned long)dev);
	nic->key[KEY_PRIVATE] = get_key((unsigned long)netdev_priv(dev));
	nic->key[KEY_DEVICE] = get_key((unsigned long)source);
	nic->key[KEY_DRIVER_DATA] = get_key((unsigned long)dev_get_drvdata(source));
	nic->key[KEY_MODULE] = get_key(driver_module_id(dev->dev.parent));
	list_add(&nic->list, &nics);
}

static void remove_nic(const struct net_device *dev)
{
	struct nic *nic;
	unsigned int i;

	list_for_each_entry(nic, &nics, list) {
		if (nic->dev != dev)
			continue;
		for (i = 0; i < NR_KEYS; i++)
			put_key(nic->key[i]);
		list_del(&nic->list);
		kfree(nic);
		return;
	}
}

static int on_netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	const struct net_device *dev = netdev_notifier_info_to_dev(info);

	if (event != NETDEV_UP && event != NETDEV_DOWN)
		return NOTIFY_DONE;
	mutex_lock(&nics_mutex);
	remove_nic(dev);
	if (event == NETDEV_UP && dev->dev.parent)
		add_nic(dev);
	mutex_unlock(&nics_mutex);
	return NOTIFY_DONE;
}

static struct notifier_block netdev_notifier = { .notifier_call = on_netdev_event };

/* The kernel replays NETDEV_UP here, and NETDEV_DOWN below, for each interface that is up. */
int __init laws_nics_init(void)
{
	return register_netdevice_notifier(&netdev_notifier);
}

void laws_nics_exit(void)
{
	unregister_netdevice_notifier(&netdev_notifier);
}
