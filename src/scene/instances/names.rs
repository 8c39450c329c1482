//! Instance names, which identify an instance in another process.

use crate::error::Result;
use crate::scene::changes::Label;
use crate::scene::handle::InstanceId;
use crate::scene::world::Scene;

impl Scene {
    /// Names an instance, so that saved [changes](Self::changes) can find it again if the name is unique. An instance
    /// that is added during play needs a name, since a loaded game may add it in a different order. An empty name means
    /// no name.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn set_instance_name(&mut self, id: InstanceId, name: impl Into<String>) -> Result<()> {
        self.instances.all.get(id.0)?;
        self.instances.names.insert(id.0.slot, name.into());
        Ok(())
    }

    /// An instance's [name](Self::set_instance_name); empty if none was given.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn instance_name(&self, id: InstanceId) -> Result<&str> {
        self.instances.all.get(id.0).map(|_| self.instance_label(id).1)
    }

    pub(in crate::scene) fn instance_label(&self, id: InstanceId) -> Label<'_> {
        (self.instances.all[id.0.slot].number, self.instances.names.get(&id.0.slot).map_or("", String::as_str))
    }
}
