//! What tells an instance from the others in another process.

use crate::error::Result;
use crate::scene::changes::Label;
use crate::scene::handle::InstanceId;
use crate::scene::world::Scene;

impl Scene {
    /// Gives an instance a name, by which saved [changes](Self::changes) find it again if no other has the same. One that is
    /// added in play needs that, since a loaded game adds it at another point. An empty name is none.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn name_instance(&mut self, id: InstanceId, name: impl Into<String>) -> Result<()> {
        self.instances.all.get(id.0)?;
        self.instances.names.insert(id.0.slot, name.into());
        Ok(())
    }

    /// An instance's [name](Self::name_instance); empty if none was given.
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
